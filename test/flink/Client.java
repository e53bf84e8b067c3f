package weir.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import org.apache.flink.core.execution.JobClient;

/**
 * Submits many jobs from one JVM. Each line of input is a class with a static `submit`, and its
 * arguments, with tabs between. The answer is "job ID" or "refused MESSAGE".
 */
public final class Client {
  private Client() {}

  public static void main(String[] none) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split("\t");
      Object arguments = Arrays.copyOfRange(words, 1, words.length);
      try {
        Object job = Class.forName("weir.flink." + words[0])
                         .getDeclaredMethod("submit", String[].class)
                         .invoke(null, arguments);
        System.out.println("job " + ((JobClient) job).getJobID());
      } catch (ReflectiveOperationException e) {
        e.printStackTrace();
        System.out.println("refused " + Job.messageOf(e).replace('\n', ' '));
      }
    }
  }

  static JobClient submit(String[] line) throws Exception {
    return Job.submit(new JobArguments(line));
  }
}
