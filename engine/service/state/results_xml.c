/* The SPARQL Query Results XML Format, which some clients of the protocol know alone. */
#include "state/state.h"

/* False for a character that XML 1.0 has no way to write. */
static bool add_escaped(Bytes *xml, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r')
            return false;
        if (strchr("<>&\"\r", byte))
            bytes_printf(xml, "&#%d;", byte);
        else
            bytes_add(xml, &byte, 1);
    }
    return true;
}

static bool add_binding(Bytes *xml, const char *variable, WeirTerm term)
{
    static const char *const elements[] = {
        [WEIR_IRI] = "uri", [WEIR_BLANK] = "bnode", [WEIR_LITERAL] = "literal"};
    if (term.kind == WEIR_UNBOUND)
        return true;
    const char *attribute = term.language ? term.language : term.datatype;
    bytes_printf(xml, "<binding name=\"%s\"><%s", variable, elements[term.kind]);
    if (attribute) {
        bytes_add_string(xml, term.language ? " xml:lang=\"" : " datatype=\"");
        if (!add_escaped(xml, attribute, strlen(attribute)))
            return false;
        bytes_add_string(xml, "\"");
    }
    bytes_add_string(xml, ">");
    bool good = add_escaped(xml, term.text, term.length);
    bytes_printf(xml, "</%s></binding>", elements[term.kind]);
    return good;
}

static WeirStatus write_rows(Bytes *xml, const WeirReport *report, WeirWriteFunc write, void *data)
{
    size_t columns = weir_report_column_count(report);
    for (size_t column = 0; column < columns; column++)
        bytes_printf(xml, "<variable name=\"%s\"/>", weir_report_column_name(report, column));
    bytes_add_string(xml, "</head>\n<results>\n");
    WeirStatus status = WEIR_OK;
    for (size_t row = 0; row < weir_report_row_count(report) && status == WEIR_OK; row++) {
        bytes_add_string(xml, "<result>");
        for (size_t column = 0; column < columns; column++)
            if (!add_binding(xml, weir_report_column_name(report, column),
                             weir_report_term(report, row, column)))
                return WEIR_UNSUPPORTED;
        bytes_add_string(xml, "</result>\n");
        status = write(data, xml->data, xml->length);
        xml->length = 0;
    }
    bytes_add_string(xml, "</results>");
    return status;
}

WeirStatus results_write_xml(const WeirReport *report, WeirWriteFunc write, void *data)
{
    Bytes xml = {0};
    WeirStatus status = WEIR_OK;
    bytes_add_string(&xml, "<?xml version=\"1.0\"?>\n"
                           "<sparql xmlns=\"http://www.w3.org/2005/sparql-results#\">\n<head>");
    if (weir_report_form(report) == WEIR_FORM_ANSWER)
        bytes_printf(&xml, "</head>\n<boolean>%s</boolean>",
                     weir_report_answer(report) ? "true" : "false");
    else
        status = write_rows(&xml, report, write, data);
    bytes_add_string(&xml, "\n</sparql>\n");
    if (status == WEIR_OK)
        status = write(data, xml.data, xml.length);
    bytes_free(&xml);
    return status;
}
