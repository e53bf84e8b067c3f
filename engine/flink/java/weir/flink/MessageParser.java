package weir.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;

/** Parses messages that each hold whole events. One that cannot be read at all is one reject. */
final class MessageParser extends RichFlatMapFunction<byte[], Event> {
  private static final long serialVersionUID = 1L;

  private final EventReader.Settings settings;
  private transient EventReader.Input input;
  private transient long scope;

  MessageParser(EventReader.Settings settings) {
    this.settings = settings;
  }

  @Override
  public void open(OpenContext context) {
    input = new EventReader.Input(settings, "message", null);
    // Blank nodes must differ from those of other subtasks, and from those in a checkpoint.
    scope = UUID.randomUUID().getLeastSignificantBits();
  }

  @Override
  public void flatMap(byte[] message, Collector<Event> out) {
    List<Event> events = new ArrayList<>();
    try (EventReader reader = new EventReader(input, scope++)) {
      reader.read(message, message.length, events);
      reader.finish(events);
    } catch (WeirException e) {
      events = List.of(Reject.asEvent(e.getMessage(), message));
    }
    events.forEach(out::collect);
  }
}
