/* Vets what comes before an XML document's first element, so that raptor need not be trusted with
 * it. Whatever its options, raptor 2.0.15 opens the file that an external parameter entity names,
 * and it reads an external general entity as empty text. Documents that declare either are refused.
 */
#ifndef IO_SYNTAX_XML_PROLOG_H
#define IO_SYNTAX_XML_PROLOG_H

#include "base/text.h"

typedef struct XmlProlog XmlProlog;

/* NULL if there is no memory. A raptor world must be open, so that libxml2 is set up. */
XmlProlog *xml_prolog_new(void);
void xml_prolog_free(XmlProlog *prolog);

/* Takes each piece before raptor does. Gives NULL, or why to go no further and at which line. */
const char *xml_prolog_check(XmlProlog *prolog, Text piece, bool is_last, int *line);

#endif
