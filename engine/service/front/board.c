/* The network thread's copy of the streams and queries. News brings it up to date in O(cards), and
 * before the answers in that news go out, so a client reads what it has just written. */
#include "front/front.h"

typedef __typeof__((Front){0}.cards) Cards;

Kind kind_of_path(const char *path)
{
    return string_starts(path, "/streams") ? KIND_STREAM : KIND_QUERY;
}

Card *board_require(const Front *front, Exchange *exchange)
{
    Kind kind = kind_of_path(exchange->path);
    for (size_t i = 0; i < front->cards.count; i++) {
        Card *card = front->cards.items[i];
        if (card->facts.kind == kind && string_is(card->name, exchange->name))
            return card;
    }
    exchange_refuse(exchange, 404, "there is no %s '%s'", kind == KIND_STREAM ? "stream" : "query",
                    exchange->name);
    return NULL;
}

static Card *card_new(const char *about)
{
    Card *card = allocated(calloc(1, sizeof *card));
    card->about = allocated(json_tokener_parse(about));
    card->name = get_string(card->about, "name");
    card->feed = feed_make();
    return card;
}

static void dismiss_all(Card *card, int status, const char *why)
{
    while (card->subscribers.count)
        subscriber_dismiss(card->subscribers.items[card->subscribers.count - 1], status, why);
}

static void card_free(Front *front, Card *card)
{
    dismiss_all(card, 410,
                card->facts.kind == KIND_STREAM ? "the stream was deleted"
                                                : "the query was deleted");
    front->history_bytes -= feed_kept_bytes(&card->feed);
    feed_free(&card->feed);
    facts_free(&card->facts);
    json_object_put(card->about);
    free(card->subscribers.items);
    free(card);
}

/* The query that keeps most gives way, though never its latest report. */
static void trim_history(Front *front)
{
    while (front->history_bytes > front->settings->max_history) {
        Feed *largest = NULL;
        for (size_t i = 0; i < front->cards.count; i++) {
            Feed *feed = &front->cards.items[i]->feed;
            if (feed_kept_count(feed) > 1 &&
                (!largest || feed_kept_bytes(feed) > feed_kept_bytes(largest)))
                largest = feed;
        }
        if (!largest)
            return;
        front->history_bytes -= feed_kept_bytes(largest);
        feed_drop_oldest(largest);
        front->history_bytes += feed_kept_bytes(largest);
    }
}

/* Messages come in runs for one card, and then mostly for the next. */
static Card *find_by_serial(Front *front, uint64_t serial)
{
    for (size_t i = 0; i < front->cards.count; i++) {
        size_t index = (front->last_found + i) % front->cards.count;
        if (front->cards.items[index]->facts.serial == serial) {
            front->last_found = index;
            return front->cards.items[index];
        }
    }
    return NULL;
}

void board_take_message(void *data, Message *message)
{
    Front *front = data;
    Card *card = find_by_serial(front, message->serial);
    if (!card) { /* it came and went within one group */
        free(message);
        return;
    }
    front->history_bytes -= feed_kept_bytes(&card->feed);
    feed_push(&card->feed, message, card->facts.kind == KIND_QUERY ? KEPT_REPORTS : 0);
    front->history_bytes += feed_kept_bytes(&card->feed);
    card->has_news = true;
    trim_history(front);
}

/* Returns the cards that stay, in order. The new ones join the front's list too. */
static Cards take_facts(Front *front, const News *news)
{
    Cards staying = {0};
    for (size_t i = 0; i < news->facts.count; i++) {
        Facts facts = news->facts.items[i];
        Card *card = find_by_serial(front, facts.serial);
        if (!card) {
            card = card_new(facts.about);
            LIST_ADD(&front->cards, card);
        }
        facts_free(&card->facts);
        card->facts = facts;
        card->stays = true;
        LIST_ADD(&staying, card);
    }
    return staying;
}

static void tell_subscribers(Card *card)
{
    for (size_t i = 0; card->has_news && i < card->subscribers.count; i++)
        connection_want_to_write(card->subscribers.items[i]);
    if (card->facts.phase == PHASE_FAILED)
        dismiss_all(card, 409, card->facts.error);
    card->has_news = card->stays = false;
}

void board_take_news(Front *front, News *news)
{
    Cards staying = take_facts(front, news);
    for (size_t i = 0; i < news->messages.count; i++)
        board_take_message(front, news->messages.items[i]);
    for (size_t i = 0; i < front->cards.count; i++) {
        if (front->cards.items[i]->stays)
            tell_subscribers(front->cards.items[i]);
        else
            card_free(front, front->cards.items[i]);
    }
    free(front->cards.items);
    front->cards = staying;
    front->engine_bytes = news->engine_bytes;
    front->store_bytes = news->store_bytes;
    front->is_broken |= news->is_last;
    for (size_t i = 0; i < news->answered.count; i++)
        connection_take_answer(front, news->answered.items[i]);
    free(news->facts.items);
    free(news->messages.items);
    free(news->answered.items);
}

void board_free(Front *front)
{
    for (size_t i = 0; i < front->cards.count; i++)
        card_free(front, front->cards.items[i]);
    free(front->cards.items);
}
