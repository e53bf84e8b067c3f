package weir.flink;

/** One subtask's rows for one instant. */
public final class Report {
  /** The instant, in milliseconds since 1970. */
  public long time;

  /** Whole lines of UTF-8 in the query's format, without {@link Query#header}. */
  public byte[] text;
}
