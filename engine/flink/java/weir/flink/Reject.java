package weir.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** An event that was malformed, late, or without exactly one key. */
public final class Reject {
  public String reason;

  /** The input as it came if it was malformed; otherwise the event as N-Quads. */
  public byte[] text;

  /** Reads the reason, a NUL and the text. */
  static Reject of(byte[] body) {
    int end = 0;
    while (body[end] != 0) {
      end++;
    }
    Reject reject = new Reject();
    reject.reason = new String(body, 0, end, UTF_8);
    reject.text = Arrays.copyOfRange(body, end + 1, body.length);
    return reject;
  }

  static Event asEvent(String reason, byte[] text) {
    byte[] head = (reason + '\0').getBytes(UTF_8);
    return Event.of(
        0, -1, 0, ByteBuffer.allocate(head.length + text.length).put(head).put(text).array());
  }
}
