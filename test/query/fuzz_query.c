/* A libFuzzer target: any text is parsed, planned and made into operators, or refused with a place.
 * What parses must print to a text that parses too. */
#include "base/text.h"

#include <weir/weir.h>

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds, const WeirEngine *engine)
{
    if (!holds) {
        (void)fprintf(stderr, "%s\n", weir_engine_error(engine));
        abort();
    }
}

static bool is_refusal(WeirStatus status, const WeirEngine *engine)
{
    return (status == WEIR_BAD_QUERY || status == WEIR_LIMIT || status == WEIR_UNSUPPORTED) &&
           is_digit(weir_engine_error(engine)[0]);
}

static void reparse(WeirEngine *engine, WeirQuery *query)
{
    const char *text = NULL;
    require(weir_query_canonical_text(query, &text) == WEIR_OK, engine);
    WeirStatus status = weir_query_parse(weir_query_new(engine), text, strlen(text));
    require(status == WEIR_OK || status == WEIR_LIMIT, engine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WeirEngine *engine = weir_engine_new();
    WeirQuery *query = weir_query_new(engine);
    WeirStatus status = weir_query_parse(query, size ? (const char *)data : "", size);
    if (status == WEIR_OK) {
        reparse(engine, query);
        status = weir_query_check(query);
    }
    require(status == WEIR_OK || is_refusal(status, engine), engine);
    weir_engine_free(engine);
    return 0;
}
