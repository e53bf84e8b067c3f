package weir.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job of one's own: the ready job's arguments, but each line of the stream is a message. */
final class Messages {
  private Messages() {}

  static JobClient submit(String[] line) throws Exception {
    JobArguments arguments = new JobArguments(line);
    Query query = arguments.query();
    StreamExecutionEnvironment environment = arguments.environment().setParallelism(1);
    List<byte[]> messages = Files.readAllLines(java.nio.file.Path.of(arguments.text("stream")))
                                .stream()
                                .map(text -> text.getBytes(UTF_8))
                                .toList();

    DataStream<Event> events =
        Weir.parse(environment.fromData(messages), query, null, Map.of("input-format", "trig"))
            .assignTimestampsAndWatermarks(Weir.watermarks(query, Duration.ZERO));
    SingleOutputStreamOperator<Report> reports =
        Weir.evaluate(events, query, arguments.parallelism());

    reports.sinkTo(PartFiles.ofReports(arguments.folder("reports"), query));
    reports.getSideOutput(Weir.REJECTS).sinkTo(PartFiles.ofRejects(arguments.folder("rejects")));
    return environment.executeAsync();
  }
}
