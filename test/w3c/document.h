/* An RDF file of the test suite, read with serd or raptor: Weir's own readers play no part. */
#ifndef TEST_W3C_DOCUMENT_H
#define TEST_W3C_DOCUMENT_H

#include "rdf/dictionary.h"

#include <raptor2.h>

/* All that the suite's files hold. Its terms are never swept. */
typedef struct {
    Memory memory;
    Dictionary dictionary;
    raptor_world *world;
    unsigned files_read; /* each reading has blank nodes of its own */
} Suite;

typedef struct {
    Term terms[3];
} Statement;

typedef struct {
    Suite *suite;
    ARRAY(Statement) statements;
} Document;

void suite_init(Suite *suite);
void suite_free(Suite *suite);
Term suite_iri(Suite *suite, const char *iri);

/* `file` is a file: URL. These fail the test if it cannot be read. */
void read_text(Term file, Buffer *text);
void document_add_file(Document *document, Term file);
void document_free(Document *document);

bool has_extension(Term file, const char *extension);

/* The n-th object of `subject` and `predicate`, or UNBOUND. An UNBOUND subject matches any. */
Term document_object(const Document *document, Term subject, const char *predicate, size_t n);

#endif
