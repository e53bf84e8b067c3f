/* The weir command: a client of the public API, and of nothing else. */
#include "commands.h"
#include "serve.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *arguments;
    const char *purpose;
    const char *notes;
    CommandSet set;
    ExitStatus (*perform)(Job *job);
} Command;

static const Command commands[] = {
    {"run", "QUERY.rq... --stream [IRI=]FILE...", "continuous queries over files and pipes",
     "\nAn IRI may be a prefixed name of the first query. D is a duration, such as 500ms,\n"
     "10s or PT1M. SIGINT ends the input.\n"
     "\nExit status: 0 all is well; 1 an error; 2 wrong usage; 3 finished, but some\n"
     "events were rejected or late.\n"
     "\nExamples:\n"
     "  weir run rooms.rq --stream readings.trig --data rooms.ttl\n"
     "  weir run join.rq --stream :a=a.nq.gz --stream :b=b.csv --output out.csv\n"
     "  tail -F log.nq | weir run alert.rq --stream - --idle-timeout 5s\n",
     FOR_RUN, command_run},
    {"query", "QUERY.rq [--data FILE]...", "plain SPARQL, once",
     "\nExample:\n  echo 'SELECT * { ?s ?p ?o } LIMIT 5' | weir query - --data rooms.ttl\n",
     FOR_QUERY, command_query},
    {"check", "QUERY.rq...", "parse and plan; needs no data", "", FOR_CHECK, command_check},
    {"explain", "QUERY.rq", "canonical RSP-QL, and the plan as a tree", "", FOR_EXPLAIN,
     command_explain},
    {"serve", "", "the HTTP service, with its console", "", 0, NULL}};

static void print_overview(FILE *out)
{
    (void)fputs("Weir runs continuous SPARQL (RSP-QL) queries over streams of RDF.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        int width = fprintf(out, "  weir %s %s", commands[i].name, commands[i].arguments);
        (void)fprintf(out, "%*s%s\n", 47 - width, "", commands[i].purpose);
    }
    (void)fputs("  weir --version\n\n"
                "weir COMMAND --help lists a command's options, and man weir has the manual.\n",
                out);
}

static ExitStatus perform(const Command *command, char **words)
{
    Options options;
    ExitStatus status = options_parse(&options, command->set, command->name, words);
    if (status == EXIT_OK && options.help) {
        printf("Usage: weir %s %s [OPTION]...\n  %s\n", command->name, command->arguments,
               command->purpose);
        options_print(command->set);
        printf("%s", command->notes);
    } else if (status == EXIT_OK) {
        Job job = job_make(&options);
        status = command->perform(&job);
        job_free(&job);
    }
    options_free(&options);
    return status;
}

static int dispatch(int count, char **words)
{
    if (!count) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (find_word("--version|-V|version", words[0]) >= 0) {
        printf("weir %s\n", weir_version());
        return EXIT_OK;
    }
    if (find_word("--help|-h|help", words[0]) >= 0) {
        if (count > 1)
            return dispatch(2, (char *[]){words[1], "--help", NULL});
        print_overview(stdout);
        return EXIT_OK;
    }
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        if (strcmp(words[0], command->name) == 0)
            return command->perform ? (int)perform(command, words + 1) : serve_main(count, words);
    return misuse("there is no command %s: give run, query, check, explain or serve first",
                  words[0]);
}

/* A file that took the number of a closed standard stream would get that stream's output. */
static void reserve_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            _exit(EXIT_ERROR);
}

int main(int argc, char **argv)
{
    reserve_standard_streams();
    /* Both are better met as a failed write. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    int status = dispatch(argc - 1, argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        return fail("cannot write the output: %s", strerror(errno));
    return status;
}
