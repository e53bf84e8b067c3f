/* Turtle and TriG. The framer gathers the tokens of each statement, has its triples read, and hands
 * out a unit at a time: a statement, or a block of them. It holds the input of the open unit only.
 * To start again after a fault it may go back over text, but only to a later start than before, and
 * the cost stays O(bytes). */
#ifndef IO_SYNTAX_FRAMER_H
#define IO_SYNTAX_FRAMER_H

#include "io/syntax/grammar.h"
#include "io/syntax/parser.h"
#include "io/syntax/triples.h"

/* A place to start again from. There is none if the token is TOKEN_NONE. */
typedef struct {
    Token token;
    Offset previous_end;
    size_t quad_count;
} Mark;

typedef struct {
    bool open;
    bool muted; /* it is too long and has been reported: only its end is still of interest */
    Offset start;
    StatementKind kind;
    ParsedTerm subject;
    Offset fault_at;

    bool is_block;
    ParsedTerm graph;
    uint32_t indent;
    bool has_statements;
    bool is_flat;  /* its first statement is not indented */
    Mark dedented; /* its first statement that is not, if the first is */
    Mark previous; /* the first of the latest statements that have one subject */
    Mark current;
} Unit;

typedef struct {
    SyntaxParser parser;
    Lexer lexer;
    Grammar grammar;
    TripleReader *reader;
    QuadList list;
    Position position; /* of `counted` */
    Offset counted;
    Token last; /* the token before this one */
    bool after_block;

    Unit unit;
    char fault[320];
    Buffer graph_name; /* outlives the parts of a block */

    /* The open statement. */
    bool in_statement;
    bool skipping; /* it has a fault */
    uint32_t indent;
    ARRAY(Token) tokens;
    Mark restart; /* its latest line that may be the start of another */
    size_t restart_count;
} Framer;

/* framer_units.c */

void framer_count_up_to(Framer *framer, Offset offset);

/* The first fault of a unit is the one that is reported. */
void framer_note_fault(Framer *framer, Offset at, const char *cause);

/* Turns bad data from the triple reader into a fault of the unit. */
WeirStatus framer_noting_fault(Framer *framer, WeirStatus status);

/* Hands out the unit as far as `end`, and forgets its quads. */
WeirStatus framer_deliver(Framer *framer, Offset end);

WeirStatus framer_end_unit(Framer *framer, Offset end);
void framer_go_back(Framer *framer, const Mark *mark);
Mark framer_mark_at(const Framer *framer, const Token *token);
Tokens framer_tokens(const Framer *framer);
WeirStatus framer_read_triples(Framer *framer);
WeirStatus framer_end_statement(Framer *framer, Offset end);
void framer_begin_statement(Framer *framer, const Token *token);

/* The tokens so far are the graph's name, if any. */
WeirStatus framer_begin_block(Framer *framer, const Token *brace);

/* The current statement cannot be in a block, so the block must have ended before it. */
WeirStatus framer_end_unclosed_block(Framer *framer);

/* framer_faults.c */

bool framer_may_restart_at(const Framer *framer, const Token *token);
bool framer_follows_full_stop(const Framer *framer);

/* Takes a token of a statement that has a fault. */
WeirStatus framer_skip(Framer *framer, const Token *token);

WeirStatus framer_recover(Framer *framer, const Token *token, const char *cause);

/* Reports a unit that has grown too long, at once, and lets go of its input before `kept`. */
WeirStatus framer_overflow(Framer *framer, Offset kept);

#endif
