/* Stream processing over types of your own. Fruit comes from a market, a tumbling window of a
 * second gathers it in baskets, an operator drops the underripe, and the rest is sent out.
 *
 *     cc fruit.c $(pkg-config --cflags --libs weir) && ./a.out
 *
 * docs/guide.md builds this file step by step. */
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

int main(void)
{
    WeirProgram *program = weir_program_new();
    WeirChannel *market = weir_program_channel(program, "market", sizeof(Fruit));
    WeirChannel *shop = weir_program_channel(program, "shop", sizeof(Fruit));

    WeirTask *task = weir_task_new(program, "sorting");
    WeirWindow window = {.size = sizeof window, .content = &BASKET, .range = 1000};
    weir_task_add_window(task, "basket", market, &window);
    weir_task_add_unary(task, "edible", "basket", &BASKET, drop_underripe, NULL);
    weir_task_add_output(task, "edible", shop, send_each, NULL);
    WeirStatus status = weir_task_start(task);
    if (status == WEIR_OK)
        status = weir_channel_add_consumer(shop, print_fruit, stdout);

    static const Fruit harvest[] = {
        {"apple", 1.5, RIPE},    {"banana", 1.2, UNDERRIPE}, {"pear", 1.8, OVERRIPE},
        {"peach", 1, UNDERRIPE}, {"pineapple", 9, RIPE},     {"mango", 3, RIPE},
    };
    for (size_t i = 0; i < sizeof harvest / sizeof *harvest && status == WEIR_OK; i++)
        status = weir_channel_put(market, &harvest[i], 400 * (WeirTime)i);
    if (status == WEIR_OK)
        status = weir_program_finish(program);

    if (status != WEIR_OK)
        fprintf(stderr, "fruit: %s\n", weir_program_error(program));
    weir_program_free(program);
    return status != WEIR_OK;
}
