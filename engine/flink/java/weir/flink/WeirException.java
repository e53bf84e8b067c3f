package weir.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * A fault in the query, its data or its settings. A restart would meet it again, so there is none.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class WeirException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  WeirException(String message) {
    super(message);
  }

  /** For the native library. */
  WeirException(byte[] message) {
    super(new String(message, UTF_8));
  }
}
