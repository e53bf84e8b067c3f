package weir.flink;

import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;

/**
 * Progress as `weir run` has it: the greatest event time less the lateness. It is sent as soon as
 * it passes a multiple of the window's step, so that which events are late depends little on
 * timing.
 */
final class EventWatermarks implements WatermarkGenerator<Event> {
  private final long latenessMs;
  private final long stepMs;
  private long progress = Long.MIN_VALUE;
  private long nextStep = Long.MIN_VALUE;

  EventWatermarks(long latenessMs, long stepMs) {
    this.latenessMs = latenessMs;
    this.stepMs = stepMs;
  }

  @Override
  public void onEvent(Event event, long timestamp, WatermarkOutput output) {
    if (event.isRejected()) {
      return;
    }
    progress = Math.max(progress, event.time - latenessMs);
    if (progress >= nextStep) {
      nextStep = (Math.floorDiv(progress, stepMs) + 1) * stepMs;
      onPeriodicEmit(output);
    }
  }

  @Override
  public void onPeriodicEmit(WatermarkOutput output) {
    if (progress != Long.MIN_VALUE) {
      output.emitWatermark(new Watermark(progress - 1));
    }
  }
}
