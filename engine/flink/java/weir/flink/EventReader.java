package weir.flink;

import java.io.Serializable;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A native reader of one file or message, for one thread. */
final class EventReader implements AutoCloseable {
  /** How to read one stream of a query. `key` is null unless the query is split. */
  record Settings(Map<String, String> options, Map<String, String> prefixes, String key, int stream)
      implements Serializable {
    /** Throws at once if an option is wrong, so that no job starts with it. */
    static Settings of(Query query, String stream, Map<String, String> options) {
      Settings settings = new Settings(new LinkedHashMap<>(options), query.prefixes,
          query.checkSplit().splits() ? query.key : null, query.windowOn(stream));
      new EventReader(new Input(settings, "input", null), 0).close();
      return settings;
    }
  }

  /** The settings and a name as the native library takes them; many readers may share one. */
  record Input(ByteBuffer options, ByteBuffer prefixes, ByteBuffer key, int stream, ByteBuffer name,
      ByteBuffer base) {
    Input(Settings settings, String name, String base) {
      this(Native.pairs(settings.options), Native.pairs(settings.prefixes),
          Native.text(settings.key), settings.stream, Native.text(name), Native.text(base));
    }
  }

  /** The native reader points into this. */
  private final Input input;
  private long handle;

  /** Blank nodes with one label are one node within a scope, and only there. */
  EventReader(Input input, long scope) {
    Native.load();
    this.input = input;
    handle =
        open(input.options, input.prefixes, input.key, input.stream, input.name, input.base, scope);
  }

  /** Adds the events that the first `length` bytes complete. */
  void read(byte[] bytes, int length, List<Event> events) {
    ByteBuffer batch = ByteBuffer.wrap(feed(handle, bytes, length)).order(ByteOrder.nativeOrder());
    Reference.reachabilityFence(input);
    while (batch.hasRemaining()) {
      events.add(Event.readFrom(batch));
    }
  }

  /** Adds the events that are left at the end of the input. */
  void finish(List<Event> events) {
    read(null, 0, events);
  }

  @Override
  public void close() {
    free(handle);
    handle = 0;
  }

  private static native long open(ByteBuffer options, ByteBuffer prefixes, ByteBuffer key,
      int stream, ByteBuffer name, ByteBuffer base, long scope);
  private static native byte[] feed(long handle, byte[] bytes, int length);
  private static native void free(long handle);
}
