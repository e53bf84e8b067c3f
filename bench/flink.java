package weir.flink;

import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** The query `average` in Flink SQL: CSV in, CSV files out, with the ready job's settings. */
final class Hop {
  private static final String READINGS =
      "CREATE TABLE readings (sensor STRING, reading DOUBLE, ms BIGINT,"
      + " ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts)";
  private static final String REPORTS =
      "CREATE TABLE reports (instant TIMESTAMP(3), sensor STRING, mean DOUBLE,"
      + " peak DOUBLE, n BIGINT)";
  private static final String AVERAGE = "INSERT INTO reports"
      + " SELECT window_end, sensor, AVG(reading), MAX(reading), COUNT(*)"
      + " FROM HOP(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '10' SECOND)"
      + " GROUP BY window_start, window_end, sensor";

  private Hop() {}

  private static String inFiles(Path path) {
    return " WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"
        + path.toString().replace("'", "''") + "')";
  }

  static JobClient submit(String[] line) throws Exception {
    JobArguments arguments = new JobArguments(line);
    TableEnvironment tables = StreamTableEnvironment.create(
        arguments.environment().setParallelism(arguments.parallelism()));
    tables.getConfig().set("table.local-time-zone", "UTC");
    tables.executeSql(READINGS + inFiles(JobArguments.path(arguments.text("stream"))));
    tables.executeSql(REPORTS + inFiles(arguments.folder("reports")));
    return tables.executeSql(AVERAGE).getJobClient().orElseThrow();
  }
}
