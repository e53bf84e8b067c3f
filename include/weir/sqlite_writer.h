/* Reports as tables of an SQLite database, which other programs may read meanwhile.
 *
 * A query's table is named after the last segment of its IRI, and has a column for each variable;
 * ASK has `_answer`, and a graph has subject, predicate and object. Under RSTREAM the table holds
 * the latest report, and only the rows that changed are written. Under ISTREAM and DSTREAM rows are
 * appended, with the report's time in a first column, `_time`. Each report is one transaction.
 *
 * Numbers and booleans become numbers, an unbound variable NULL, a blank node "_:label", and any
 * other term its text. An integer past 64 bits, or a NaN, stays text. */
#ifndef WEIR_SQLITE_WRITER_H
#define WEIR_SQLITE_WRITER_H

#include <weir/query.h>

WEIR_BEGIN_DECLS

typedef struct WeirSqliteWriter WeirSqliteWriter;

/* NULL if there is no memory. The file is opened, or made, for the first query. */
WEIR_API WeirSqliteWriter *weir_sqlite_writer_new(const char *path);
WEIR_API void weir_sqlite_writer_free(WeirSqliteWriter *writer);
WEIR_API const char *weir_sqlite_writer_error(const WeirSqliteWriter *writer);

/* Makes a parsed query's table, before its first report. A table that an earlier run left is used
 * again: emptied under RSTREAM, else appended to. WEIR_CONFLICT if that table has other columns,
 * or if another query of this writer has the table's name. */
WEIR_API WeirStatus weir_sqlite_writer_add_query(WeirSqliteWriter *writer, const WeirQuery *query);

/* For a report of a query that was added. After a failure the table is as it was. */
WEIR_API WeirStatus weir_sqlite_writer_write_report(WeirSqliteWriter *writer,
                                                    const WeirReport *report);

WEIR_END_DECLS

#endif
