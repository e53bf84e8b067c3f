/* REGEX and REPLACE (SPARQL 1.1, 17.4.3.14 and 15), on PCRE2. A pattern is compiled once, and kept
 * until the cache is full. A match that passes a limit stops the query: to call it a SPARQL error
 * would drop rows in silence. */
#include "eval/functions/family.h"

#include "eval/functions/regex_syntax.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define MATCH_LIMIT 10000000
#define HEAP_LIMIT_KIB (64 * 1024)
#define MOST_CACHED 256

typedef struct {
    pcre2_code *code; /* NULL for a pattern that is wrong */
    pcre2_match_data *match;
    bool literal;
    bool matches_empty;
} Regex;

struct FunctionCache {
    Dictionary *dictionary;
    pcre2_general_context *allocator;
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    Table regexes; /* by pattern and flags, both retained */
};

static void *allocate(size_t bytes, void *memory)
{
    return memory_alloc(memory, bytes);
}

static void release(void *block, void *memory)
{
    (void)memory;
    memory_free(block);
}

static void cache_clear(FunctionCache *cache)
{
    FOR_EACH_ENTRY (id, &cache->regexes) {
        Regex *regex = table_value(&cache->regexes, id);
        pcre2_match_data_free(regex->match);
        pcre2_code_free(regex->code);
        terms_release(cache->dictionary, table_key(&cache->regexes, id), 2);
    }
    table_clear(&cache->regexes);
}

void function_cache_free(FunctionCache *cache)
{
    if (!cache)
        return;
    cache_clear(cache);
    table_free(&cache->regexes);
    pcre2_match_context_free(cache->matching);
    pcre2_compile_context_free(cache->compiling);
    pcre2_general_context_free(cache->allocator);
    memory_free(cache);
}

static FunctionCache *cache_new(Runtime *runtime)
{
    FunctionCache *cache = memory_zeroed(runtime->memory, 1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->dictionary = runtime->dictionary;
    cache->regexes = table_make(runtime->memory, 2, sizeof(Regex));
    cache->allocator = pcre2_general_context_create(allocate, release, runtime->memory);
    if (cache->allocator) {
        cache->compiling = pcre2_compile_context_create(cache->allocator);
        cache->matching = pcre2_match_context_create(cache->allocator);
    }
    if (!cache->compiling || !cache->matching) {
        function_cache_free(cache);
        return NULL;
    }
    pcre2_set_newline(cache->compiling, PCRE2_NEWLINE_ANYCRLF); /* XPath's '.' matches neither */
    pcre2_set_match_limit(cache->matching, MATCH_LIMIT);
    pcre2_set_heap_limit(cache->matching, HEAP_LIMIT_KIB);
    return cache;
}

static uint32_t compile_options(RegexFlags flags)
{
    uint32_t options = PCRE2_UTF | (flags.ignore_case ? PCRE2_CASELESS : 0);
    if (flags.literal)
        return options | PCRE2_LITERAL;
    return options | PCRE2_UCP | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C |
           (flags.dot_all ? PCRE2_DOTALL : 0) | (flags.multi_line ? PCRE2_MULTILINE : 0);
}

/* The machine code has a small stack. Where that runs out, the interpreter has the heap. */
static int run(const FunctionCache *cache, const Regex *regex, Text text, size_t start)
{
    int result = PCRE2_ERROR_JIT_STACKLIMIT;
    for (int attempt = 0; attempt < 2 && result == PCRE2_ERROR_JIT_STACKLIMIT; attempt++)
        result = pcre2_match(regex->code, (PCRE2_SPTR)text.bytes, text.length, start,
                             PCRE2_NO_UTF_CHECK | (attempt ? PCRE2_NO_JIT : 0), regex->match,
                             cache->matching);
    return result;
}

/* A wrong pattern is no failure. It leaves no code, and its reason in `problem`. */
static WeirStatus compile(Runtime *runtime, Term pattern, Term letters, Regex *regex,
                          Error *problem)
{
    FunctionCache *cache = runtime->functions;
    RegexFlags flags;
    if (!regex_flags_parse(letters ? term_string(letters) : TEXT(""), &flags)) {
        error_set(problem, WEIR_BAD_QUERY, "its flags can only be s, m, i, x and q");
        return WEIR_OK;
    }
    regex_translate(start_string(runtime), term_string(pattern), flags);
    Text text = buffer_text(&runtime->scratch);
    TRY(buffer_status(&runtime->scratch));
    int error = 0;
    size_t offset = 0;
    regex->code = pcre2_compile((PCRE2_SPTR)text.bytes, text.length, compile_options(flags), &error,
                                &offset, cache->compiling);
    if (!regex->code) {
        problem->status = WEIR_BAD_QUERY;
        pcre2_get_error_message(error, (PCRE2_UCHAR *)problem->message, sizeof problem->message);
        return error == PCRE2_ERROR_HEAP_FAILED ? WEIR_NO_MEMORY : WEIR_OK;
    }
    regex->match = pcre2_match_data_create_from_pattern(regex->code, cache->allocator);
    int on_empty = regex->match ? run(cache, regex, TEXT(""), 0) : PCRE2_ERROR_NOMEMORY;
    if (on_empty == PCRE2_ERROR_NOMEMORY) {
        pcre2_code_free(regex->code);
        regex->code = NULL;
        return WEIR_NO_MEMORY;
    }
    regex->literal = flags.literal;
    regex->matches_empty = on_empty >= 0;
    return WEIR_OK;
}

static WeirStatus add_regex(Runtime *runtime, const Term key[2], Error *problem, EntryId *id)
{
    if (!runtime->functions)
        runtime->functions = cache_new(runtime);
    if (!runtime->functions)
        return WEIR_NO_MEMORY;
    Table *regexes = &runtime->functions->regexes;
    if (regexes->count == MOST_CACHED)
        cache_clear(runtime->functions);
    *id = table_add(regexes, key);
    if (!*id)
        return WEIR_NO_MEMORY;
    terms_retain(key, 2);
    WeirStatus status = compile(runtime, key[0], key[1], table_value(regexes, *id), problem);
    if (status != WEIR_OK)
        cache_clear(runtime->functions);
    return status;
}

/* NULL for a SPARQL error, or a failure. */
static const Regex *find_regex(Runtime *runtime, Term pattern, Term flags)
{
    Term key[2] = {pattern, flags};
    EntryId id = runtime->functions ? table_find(&runtime->functions->regexes, key) : 0;
    bool is_new = !id;
    Error problem;
    if (is_new && add_regex(runtime, key, &problem, &id) != WEIR_OK) {
        runtime->status = WEIR_NO_MEMORY;
        return NULL;
    }
    const Regex *regex = table_value(&runtime->functions->regexes, id);
    if (is_new && regex->code)
        pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE); /* if it fails, it is interpreted */
    return regex->code ? regex : NULL;
}

WeirStatus regex_check(Memory *memory, Dictionary *dictionary, Term pattern, Term flags,
                       Error *problem)
{
    Runtime runtime = runtime_make(memory, dictionary, problem);
    EntryId id = 0;
    error_clear(problem);
    WeirStatus status = add_regex(&runtime, (Term[]){pattern, flags}, problem, &id);
    runtime_free(&runtime);
    return status;
}

/* False too where the query must stop. */
static bool find_match(const Code *call, const Term *arguments, const Regex *regex, size_t start,
                       Runtime *runtime)
{
    Text text = term_string(arguments[0]);
    int result = run(runtime->functions, regex, text, start);
    if (result == PCRE2_ERROR_NOMEMORY)
        runtime->status = WEIR_NO_MEMORY;
    else if (result < PCRE2_ERROR_NOMATCH)
        runtime->status = error_at(
            runtime->error, WEIR_LIMIT, call->place,
            "the regular expression \"%.*s\" passed its match limit on a text of %zu bytes: "
            "rewrite it with fewer nested repetitions",
            TEXT_SHOWN(term_string(arguments[1])), text.length);
    return result >= 0;
}

/* A backslash must escape '\' or '$', and a '$' must stand before a digit. */
static bool replacement_is_valid(Text text)
{
    for (size_t i = 0; i < text.length; i++) {
        char next = text.bytes[i + 1]; /* a term's text ends in a NUL */
        if (text.bytes[i] == '$' && !is_digit(next))
            return false;
        if (text.bytes[i] == '\\' && next != '\\' && next != '$')
            return false;
        i += text.bytes[i] == '\\';
    }
    return true;
}

/* $N takes as many digits as still name a group, and at least one. */
static void put_replacement(Buffer *out, Text replacement, Text text, const Regex *regex)
{
    const size_t *bounds = pcre2_get_ovector_pointer(regex->match);
    size_t groups = pcre2_get_ovector_count(regex->match);
    const char *end = replacement.bytes + replacement.length;
    for (const char *at = replacement.bytes; at < end; at++) {
        if (regex->literal || *at != '$') {
            at += !regex->literal && *at == '\\';
            buffer_put(out, *at);
            continue;
        }
        size_t group = (size_t)(*++at - '0');
        while (is_digit(at[1]) && group * 10 + (size_t)(at[1] - '0') < groups)
            group = group * 10 + (size_t)(*++at - '0');
        if (group < groups && bounds[2 * group] < bounds[2 * group + 1])
            buffer_append(out,
                          text_from((Text){text.bytes, bounds[2 * group + 1]}, bounds[2 * group]));
    }
}

static Term replace(const Code *call, const Term *arguments, const Regex *regex, Runtime *runtime)
{
    Text text = term_string(arguments[0]);
    Text replacement = term_string(arguments[2]);
    if (regex->matches_empty || (!regex->literal && !replacement_is_valid(replacement)))
        return UNBOUND;
    Buffer *out = start_string(runtime);
    const size_t *bounds = pcre2_get_ovector_pointer(regex->match);
    size_t done = 0;
    for (; !out->failed && find_match(call, arguments, regex, done, runtime); done = bounds[1]) {
        if (bounds[0] >= bounds[1] || bounds[0] < done)
            return UNBOUND; /* \b and its kin can match nothing too */
        buffer_append(out, (Text){text.bytes + done, bounds[0] - done});
        put_replacement(out, replacement, text, regex);
    }
    buffer_append(out, text_from(text, done));
    return finish_string(runtime, arguments[0]);
}

Term call_regex(const Code *call, const Term *arguments, Runtime *runtime)
{
    for (size_t i = 0; i < call->argument_count; i++)
        if (!(i ? is_simple : is_string)(arguments[i]))
            return UNBOUND;
    size_t flags = builtin_signature(call->builtin)->fewest_arguments;
    const Regex *regex = find_regex(runtime, arguments[1],
                                    flags < call->argument_count ? arguments[flags] : UNBOUND);
    if (!regex || runtime->status != WEIR_OK)
        return UNBOUND;
    if (call->builtin == FN_REPLACE)
        return replace(call, arguments, regex, runtime);
    return boolean_term(find_match(call, arguments, regex, 0, runtime));
}
