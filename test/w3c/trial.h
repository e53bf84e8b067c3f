/* Running one entry of a manifest. */
#ifndef TEST_W3C_TRIAL_H
#define TEST_W3C_TRIAL_H

#include "test/w3c/document.h"

#include <weir/engine.h>

#define MF "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"

typedef enum {
    RIGHT,
    REFUSED, /* by name, as WEIR_UNSUPPORTED */
    WRONG,
    VERDICTS
} Verdict;

typedef struct {
    const Document *manifest;
    Term entry;
    WeirR2R r2r;
    bool through_window;
} Trial;

Verdict try_syntax(const Trial *trial, bool is_valid);
Verdict try_evaluation(const Trial *trial);

#endif
