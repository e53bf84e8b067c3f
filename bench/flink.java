package weir.flink;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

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
    Configuration config = arguments.configuration();
    config.setString("parallelism.default", Integer.toString(arguments.parallelism()));
    config.setString("table.local-time-zone", "UTC");
    TableEnvironment tables = TableEnvironment.create(
        EnvironmentSettings.newInstance().withConfiguration(config).build());
    tables.executeSql(READINGS + inFiles(JobArguments.path(arguments.text("stream"))));
    tables.executeSql(REPORTS + inFiles(arguments.folder("reports")));
    return tables.executeSql(AVERAGE).getJobClient().orElseThrow();
  }
}
