/* This uses libxml2, as raptor does, so that both see the same declarations in any encoding. */
#include "io/syntax/xml_prolog.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

struct XmlProlog {
    xmlParserCtxt *parser;
    bool passed;
    const char *fault;
    int line;
};

/* libxml2 hands its callbacks the parser. */
static XmlProlog *prolog_of(void *parser)
{
    return ((xmlParserCtxt *)parser)->_private;
}

static void refuse(void *parser, const char *fault)
{
    XmlProlog *prolog = prolog_of(parser);
    if (prolog && !prolog->fault && !prolog->passed) {
        prolog->fault = fault;
        prolog->line = xmlSAX2GetLineNumber(parser);
    }
}

/* A parameter entity of any kind could hold the declaration of an external one. */
static void on_entity(void *parser, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content)
{
    if (type == XML_INTERNAL_GENERAL_ENTITY)
        xmlSAX2EntityDecl(parser, name, type, public_id, system_id, content);
    else
        refuse(parser, "external and parameter entities are not read: write their text in place");
}

static void on_element(void *parser, const xmlChar *name, const xmlChar **attributes)
{
    (void)name;
    (void)attributes;
    prolog_of(parser)->passed = true;
    xmlStopParser(parser);
}

static void on_error(void *parser, xmlError *error)
{
    if (error->level == XML_ERR_FATAL)
        refuse(parser, "this is not valid RDF/XML: it does not start as well-formed XML");
}

XmlProlog *xml_prolog_new(void)
{
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startDocument = xmlSAX2StartDocument,
                             .internalSubset = xmlSAX2InternalSubset,
                             .getEntity = xmlSAX2GetEntity,
                             .entityDecl = on_entity,
                             .startElement = on_element,
                             .serror = on_error};
    XmlProlog *prolog = memory_zeroed(NULL, 1, sizeof *prolog);
    if (!prolog || !(prolog->parser = xmlCreatePushParserCtxt(&handler, NULL, NULL, 0, NULL))) {
        memory_free(prolog);
        return NULL;
    }
    xmlCtxtUseOptions(prolog->parser, XML_PARSE_NONET);
    prolog->parser->_private = prolog;
    return prolog;
}

void xml_prolog_free(XmlProlog *prolog)
{
    if (!prolog)
        return;
    xmlFreeDoc(prolog->parser->myDoc);
    xmlFreeParserCtxt(prolog->parser);
    memory_free(prolog);
}

const char *xml_prolog_check(XmlProlog *prolog, Text piece, bool is_last, int *line)
{
    if (!prolog->passed && !prolog->fault &&
        xmlParseChunk(prolog->parser, piece.bytes, (int)piece.length, is_last))
        refuse(prolog->parser, "this is not valid RDF/XML: its start cannot be read");
    *line = prolog->line;
    return prolog->fault;
}
