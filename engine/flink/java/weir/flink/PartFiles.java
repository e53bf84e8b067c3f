package weir.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;

/**
 * The ready job's output: files that Flink commits at each checkpoint, each with its own header.
 */
final class PartFiles {
  private PartFiles() {}

  private interface Printer<T> extends Serializable {
    void print(T item, FSDataOutputStream file) throws IOException;
  }

  static FileSink<Report> ofReports(Path folder, Query query) {
    return sink(
        folder, query.format.extension, query.header(), (report, file) -> file.write(report.text));
  }

  /** The reason goes in a comment, so that the file can be mended and read again. */
  static FileSink<Reject> ofRejects(Path folder) {
    return sink(folder, ".txt", new byte[0], (reject, file) -> {
      file.write(("# " + reject.reason.replaceAll("\\R", " ") + "\n").getBytes(UTF_8));
      file.write(reject.text);
      file.write('\n');
    });
  }

  /** True if the folder holds a committed file. The others' names start with a dot. */
  static boolean existIn(Path folder) throws IOException {
    FileSystem files = folder.getFileSystem();
    return files.exists(folder)
        && Arrays.stream(files.listStatus(folder))
               .anyMatch(file -> !file.getPath().getName().startsWith("."));
  }

  private static <T> FileSink<T> sink(
      Path folder, String extension, byte[] header, Printer<T> printer) {
    BulkWriter.Factory<T> factory = file -> {
      file.write(header);
      return new Writer<>(file, printer);
    };
    return FileSink.forBulkFormat(folder, factory)
        .withBucketAssigner(new BasePathBucketAssigner<>())
        .withOutputFileConfig(OutputFileConfig.builder().withPartSuffix(extension).build())
        .build();
  }

  private record Writer<T>(FSDataOutputStream file, Printer<T> printer) implements BulkWriter<T> {
    @Override
    public void addElement(T item) throws IOException {
      printer.print(item, file);
    }

    @Override
    public void flush() throws IOException {
      file.flush();
    }

    @Override
    public void finish() throws IOException {
      file.flush();
    }
  }
}
