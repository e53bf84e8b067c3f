/* fruit.c with a second market. Its window operator is written here, its content keeps only the
 * heavy fruit, and a binary operator merges its basket with the first market's edible fruit.
 *
 *     cc fruit_join.c $(pkg-config --cflags --libs weir) && ./a.out
 *
 * The file stands alone, so it repeats fruit.c down to print_fruit(). */
#include <weir/task.h>

#include <stdio.h>
#include <stdlib.h>

typedef enum {
    UNDERRIPE,
    RIPE,
    OVERRIPE
} Ripeness;

typedef struct {
    const char *name;
    double weight;
    Ripeness ripeness;
} Fruit;

typedef struct {
    Fruit *fruit;
    size_t count;
} Basket;

static void *basket_make(void *data)
{
    (void)data;
    return calloc(1, sizeof(Basket));
}

static void basket_destroy(void *basket)
{
    free(((Basket *)basket)->fruit);
    free(basket);
}

static WeirStatus basket_add(void *relation, const void *element, WeirTime time)
{
    (void)time;
    Basket *basket = relation;
    Fruit *fruit = realloc(basket->fruit, (basket->count + 1) * sizeof *fruit);
    if (!fruit)
        return WEIR_NO_MEMORY;
    fruit[basket->count++] = *(const Fruit *)element;
    basket->fruit = fruit;
    return WEIR_OK;
}

static const WeirRelationType BASKET = {
    .size = sizeof BASKET, .make = basket_make, .destroy = basket_destroy, .add = basket_add};

static WeirStatus drop_underripe(void *data, const void *operand, void *result)
{
    (void)data;
    const Basket *basket = operand;
    WeirStatus status = WEIR_OK;
    for (size_t i = 0; i < basket->count && status == WEIR_OK; i++)
        if (basket->fruit[i].ripeness != UNDERRIPE)
            status = basket_add(result, &basket->fruit[i], 0);
    return status;
}

static WeirStatus send_each(void *data, const void *relation, WeirTime time, WeirChannel *out)
{
    (void)data;
    const Basket *basket = relation;
    WeirStatus status = WEIR_OK;
    for (size_t i = 0; i < basket->count && status == WEIR_OK; i++)
        status = weir_channel_put(out, &basket->fruit[i], time);
    return status;
}

static void print_fruit(void *file, const void *element, WeirTime time)
{
    const Fruit *fruit = element;
    fprintf(file, "%lld: %s, weight %g\n", (long long)time, fruit->name, fruit->weight);
}

/* A window operator: the first window to close after `time`. This one tumbles. */
static WeirInterval tumble(void *data, WeirTime time)
{
    WeirTime width = *(const WeirTime *)data;
    WeirTime open = time - (time % width + width) % width;
    return (WeirInterval){open, open + width};
}

static bool is_heavy(void *data, const void *element)
{
    (void)data;
    return ((const Fruit *)element)->weight > 2;
}

static WeirStatus pour(const Basket *from, Basket *into)
{
    WeirStatus status = WEIR_OK;
    for (size_t i = 0; i < from->count && status == WEIR_OK; i++)
        status = basket_add(into, &from->fruit[i], 0);
    return status;
}

static WeirStatus merge(void *data, const void *left, const void *right, void *result)
{
    (void)data;
    WeirStatus status = pour(left, result);
    return status == WEIR_OK ? pour(right, result) : status;
}

int main(void)
{
    WeirProgram *program = weir_program_new();
    WeirChannel *north = weir_program_channel(program, "north market", sizeof(Fruit));
    WeirChannel *south = weir_program_channel(program, "south market", sizeof(Fruit));
    WeirChannel *shop = weir_program_channel(program, "shop", sizeof(Fruit));

    WeirTime width = 1000;
    WeirWindow built_in = {.size = sizeof built_in, .content = &BASKET, .range = width};
    WeirWindow own = {
        .size = sizeof own, .content = &BASKET, .data = &width, .scope = tumble, .keep = is_heavy};

    /* Operands are found by name, so the order of these calls does not matter. */
    WeirTask *task = weir_task_new(program, "buying");
    weir_task_add_output(task, "all", shop, send_each, NULL);
    weir_task_add_binary(task, "all", "edible", "heavy", &BASKET, merge, NULL);
    weir_task_add_unary(task, "edible", "basket", &BASKET, drop_underripe, NULL);
    weir_task_add_window(task, "basket", north, &built_in);
    weir_task_add_window(task, "heavy", south, &own);
    WeirStatus status = weir_task_start(task);
    if (status == WEIR_OK)
        status = weir_channel_add_consumer(shop, print_fruit, stdout);

    const struct {
        WeirChannel *market;
        WeirTime time;
        Fruit fruit;
    } deliveries[] = {
        {north, 0, {"apple", 1.5, RIPE}},         {south, 100, {"melon", 12, UNDERRIPE}},
        {north, 400, {"banana", 1.2, UNDERRIPE}}, {south, 700, {"lime", 0.7, RIPE}},
        {south, 1100, {"orange", 2, RIPE}},       {north, 1600, {"pineapple", 9, RIPE}},
        {south, 1900, {"papaya", 5, OVERRIPE}},
    };
    for (size_t i = 0; i < sizeof deliveries / sizeof *deliveries && status == WEIR_OK; i++)
        status = weir_channel_put(deliveries[i].market, &deliveries[i].fruit, deliveries[i].time);
    if (status == WEIR_OK)
        status = weir_program_finish(program);

    if (status != WEIR_OK)
        fprintf(stderr, "fruit_join: %s\n", weir_program_error(program));
    weir_program_free(program);
    return status != WEIR_OK;
}
