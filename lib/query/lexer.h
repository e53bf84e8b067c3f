/* SPARQL's tokens (SPARQL 1.1, 19.8), one at a time. Errors leave through the workspace. */
#ifndef QUERY_LEXER_H
#define QUERY_LEXER_H

#include "base/workspace.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD, /* a keyword, or any other bare word */
    TOKEN_SYMBOL,
    TOKEN_IRI,
    TOKEN_PREFIXED_NAME,
    TOKEN_BLANK_LABEL,
    TOKEN_VAR,
    TOKEN_STRING,
    TOKEN_LANGUAGE,
    TOKEN_INTEGER, /* numbers include their sign */
    TOKEN_DECIMAL,
    TOKEN_DOUBLE
} TokenKind;

typedef struct {
    TokenKind kind;
    Place place;
    Text written;
    Text value;  /* without delimiters and escapes; a prefixed name's local part */
    Text prefix; /* of a prefixed name */
} Token;

/* A copy of a lexer reads ahead without moving the original. */
typedef struct {
    Workspace *workspace;
    Text rest;
    Place place;
} Lexer;

/* Fails unless the text is UTF-8. */
Lexer query_lexer_make(Workspace *workspace, Text text);
Token query_lexer_next(Lexer *lexer);

/* Inside a window's brackets, where "PT0.5S" and "2024-03-01T10:00:00Z" are single words. */
Token query_lexer_next_in_window(Lexer *lexer);

#endif
