package weir.flink;

/** How reports are written. Rows take any but NQUADS; graphs take NQUADS or JSON. */
public enum Format {
  JSON(1, ".jsonl"),
  CSV(2, ".csv"),
  TSV(3, ".tsv"),
  NQUADS(5, ".nq");

  /** Its WeirFormat. */
  final int code;
  final String extension;

  Format(int code, String extension) {
    this.code = code;
    this.extension = extension;
  }
}
