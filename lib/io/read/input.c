#include "io/read/input.h"

#include "io/read/sniff.h"

enum {
    MAX_UNCLEAR_BYTES = 1 << 20,
    MAX_TENTATIVE_LINES = 10000
};

void input_init(Input *input, Reading *reading)
{
    input->reading = reading;
    framer_init(&input->framer, reading);
}

static void drop_parser(Input *input)
{
    if (input->parser)
        syntax_parser_free(input->parser);
    input->parser = NULL;
}

void input_free(Input *input)
{
    drop_parser(input);
    framer_free(&input->framer);
    records_free(input->records);
    buffer_free(&input->held);
}

static bool has_records(InputFormat format)
{
    return format == INPUT_CSV || format == INPUT_JSON_LINES;
}

static WeirStatus start_records(Input *input)
{
    if (input->reading->settings.framing == FRAMING_NONE)
        return reading_fail(input->reading, WEIR_BAD_DATA, (Position){1, 1},
                            "static data is Turtle, TriG, N-Triples, N-Quads or RDF/XML, and this "
                            "looks like %s",
                            input->format == INPUT_CSV ? "CSV" : "JSON");
    if (!input->records)
        TRY(records_new(input->reading, &input->records));
    return records_begin(input->records, input->format);
}

static WeirStatus start(Input *input, InputFormat format)
{
    static const Syntax syntaxes[] = {[INPUT_TURTLE] = SYNTAX_TURTLE,
                                      [INPUT_TRIG] = SYNTAX_TRIG,
                                      [INPUT_NTRIPLES] = SYNTAX_NTRIPLES,
                                      [INPUT_NQUADS] = SYNTAX_NQUADS,
                                      [INPUT_RDFXML] = SYNTAX_RDFXML};
    const Settings *settings = &input->reading->settings;
    bool is_static = settings->framing == FRAMING_NONE;
    input->format = format;
    if (has_records(format))
        return start_records(input);
    if ((settings->map || settings->columns) && !input->has_noted_rdf) {
        input->has_noted_rdf = true;
        reading_note(input->reading, "this is read as RDF, so --%s does not apply to it",
                     settings->map ? "map" : "columns");
    }
    drop_parser(input);
    framer_set_syntax(&input->framer, syntaxes[format]);
    input->parser =
        syntax_parser_new(&(SyntaxOptions){.syntax = syntaxes[format],
                                           .base = input->reading->base,
                                           .by_lines = settings->framing == FRAMING_LINE,
                                           .split_blocks = is_static,
                                           .max_nesting = settings->max_nesting,
                                           .max_term_bytes = settings->max_term_bytes,
                                           .max_statement_bytes = settings->max_event_bytes,
                                           .statement = framer_take,
                                           .read_ahead = framer_read_ahead,
                                           .data = &input->framer});
    return input->parser ? WEIR_OK : WEIR_NO_MEMORY;
}

WeirStatus input_begin(Input *input)
{
    const Reading *reading = input->reading;
    InputFormat format =
        reading->settings.format ? reading->settings.format : sniff_name(reading->file);
    input->format = INPUT_UNKNOWN;
    input->is_tentative = input->after_cr = false;
    input->looked = input->scanned = input->lines = 0;
    buffer_clear(&input->held);
    TRY(framer_begin_file(&input->framer));
    return format ? start(input, format) : WEIR_OK;
}

static WeirStatus pass_on(Input *input, Text text)
{
    if (!text.length)
        return WEIR_OK;
    if (has_records(input->format))
        return records_feed(input->records, text);
    TRY(syntax_parser_feed(input->parser, text));
    char last = text.bytes[text.length - 1];
    bool is_pending = true;
    if (input->reading->settings.framing == FRAMING_LINE && (last == '\n' || last == '\r'))
        TRY(syntax_parser_flush(input->parser, &is_pending));
    return is_pending ? WEIR_OK : framer_end_line(&input->framer);
}

/* Finding the format. */

static bool is_settled(const Input *input)
{
    return input->format && !input->is_tentative;
}

static InputFormat format_of(const Input *input, Looks looks, bool is_last)
{
    const Settings *settings = &input->reading->settings;
    bool wants_records = settings->map || settings->columns;
    if (looks == LOOKS_JSON)
        return INPUT_JSON_LINES;
    if (looks == LOOKS_XML)
        return INPUT_RDFXML;
    if (looks == LOOKS_TRIG && !settings->columns)
        return INPUT_TRIG;
    if (looks == LOOKS_TRIPLES || looks == LOOKS_QUADS)
        return INPUT_NQUADS;
    if (looks == LOOKS_CELLS && settings->framing != FRAMING_NONE)
        return INPUT_CSV;
    if (looks == LOOKS_TIME || (is_last && wants_records))
        return INPUT_CSV;
    return is_last || looks == LOOKS_CELLS ? INPUT_TRIG : INPUT_UNKNOWN;
}

/* The new parser counts its lines from where the old one stood. */
static WeirStatus switch_to_trig(Input *input)
{
    TRY(syntax_parser_finish(input->parser));
    TRY(start(input, INPUT_TRIG));
    for (uint64_t i = 0; i < input->lines; i++)
        TRY(syntax_parser_feed(input->parser, TEXT("\n")));
    return WEIR_OK;
}

/* Judges the next `length` bytes that are held, and passes them on once there is a parser. */
static WeirStatus judge(Input *input, size_t length, bool is_last)
{
    Text line = {buffer_text(&input->held).bytes + input->looked, length};
    Looks looks = sniff_line(line);
    size_t from = input->format ? input->looked : 0;
    input->scanned = input->looked += length;
    if (!input->format) {
        InputFormat format = format_of(input, looks, is_last || input->looked > MAX_UNCLEAR_BYTES);
        if (format)
            TRY(start(input, format));
        input->is_tentative = format == INPUT_NQUADS;
    } else if (looks == LOOKS_TRIG) {
        TRY(switch_to_trig(input));
        input->is_tentative = false;
    }
    input->is_tentative &= looks != LOOKS_QUADS && input->lines < MAX_TENTATIVE_LINES;
    if (length) {
        char last = line.bytes[length - 1];
        input->lines += last == '\r' || (last == '\n' && !(length == 1 && input->after_cr));
        input->after_cr = last == '\r';
    }
    return input->format ? pass_on(input, (Text){buffer_text(&input->held).bytes + from,
                                                 input->looked - from})
                         : WEIR_OK;
}

static WeirStatus judge_lines(Input *input)
{
    Buffer *held = &input->held;
    while (!is_settled(input)) {
        size_t length = line_length(text_from(buffer_text(held), input->scanned));
        if (length) {
            TRY(judge(input, input->scanned + length - input->looked, false));
        } else if (held->length - input->looked > SNIFF_BYTES) {
            TRY(judge(input, held->length - input->looked, false));
        } else {
            input->scanned = held->length;
            break;
        }
    }
    if (is_settled(input))
        return pass_on(input, text_from(buffer_text(held), input->looked));
    if (input->format && input->looked) {
        held->length -= input->looked;
        memmove(held->bytes, held->bytes + input->looked, held->length);
        input->scanned -= input->looked;
        input->looked = 0;
    }
    return WEIR_OK;
}

WeirStatus input_feed(void *data, Text text)
{
    Input *input = data;
    if (is_settled(input))
        return pass_on(input, text);
    buffer_append(&input->held, text);
    TRY(buffer_status(&input->held));
    return judge_lines(input);
}

/* A line with no end is judged if it looks finished. */
static WeirStatus judge_open_line(Input *input)
{
    Text line = text_from(buffer_text(&input->held), input->looked);
    Text trimmed = text_trim(line);
    if (!trimmed.length || sniff_line(line) == LOOKS_UNCLEAR || sniff_line(line) == LOOKS_CELLS)
        return WEIR_OK;
    char last = trimmed.bytes[trimmed.length - 1];
    return last == '.' || last == '}' ? judge(input, line.length, false) : WEIR_OK;
}

WeirStatus input_flush(Input *input)
{
    if (!is_settled(input))
        TRY(judge_open_line(input));
    if (has_records(input->format))
        return records_flush(input->records);
    bool is_pending = true;
    if (is_settled(input) ||
        (input->format && !text_trim(text_from(buffer_text(&input->held), input->looked)).length))
        TRY(syntax_parser_flush(input->parser, &is_pending));
    return is_pending ? WEIR_OK : framer_flush(&input->framer);
}

WeirStatus input_end(Input *input, bool is_cut)
{
    if (!is_settled(input))
        TRY(judge(input, input->held.length - input->looked, true));
    if (has_records(input->format))
        return records_end(input->records, is_cut);
    TRY(syntax_parser_finish(input->parser));
    return framer_end_file(&input->framer);
}
