#include "record/track/source/source_stores.h"

#include "record/track/source/mentions.h"

/* The `if` that has a statement directly in one of two arms, or NULL. */
static const Statement *choice_around(const Statement *statement)
{
    const Statement *arm =
        statement->parent->kind == STATEMENT_BLOCK ? statement->parent : statement;
    const Statement *choice = arm->parent;

    return choice && choice->kind == STATEMENT_IF && choice[1].end < choice->end &&
                   !statement_can_leave(choice)
               ? choice
               : NULL;
}

/* Whether the arm that a store is not in has a like one. */
static bool has_twin(const Statement *choice, const Statement *store, VariableName name,
                     unsigned how)
{
    const Statement *arm = statement_holds(choice + 1, store) ? choice[1].end : choice + 1;

    for (const Statement *at = arm; at < arm->end; at++) {
        if (at->kind == STATEMENT_PLAIN && mentions_in(at, name) & how)
            return true;
    }
    return false;
}

/* As in `old = item->name`, if that is only kept for after the store. */
static VariableName saved_copy(const Statement *body, const Statement *store, VariableName word)
{
    for (const Statement *at = store; --at > body;) {
        VariableName copy = mentions_assigned(at);

        if (copy.count != 1 || !(mentions_in(at, word) & MENTION_COPIES))
            continue;
        while (++at < store && !(mentions_in(at, copy) & MENTION_USES))
            continue;
        return at == store ? copy : (VariableName){0};
    }
    return (VariableName){0};
}

/* As in `previous->next = node->next`. */
static VariableName unlinked_node(const Statement *store, VariableName word)
{
    const Token *node = word.first + word.count + 1;

    return node + 4 == store->last && token_is_word(node) && token_is(node + 1, "-") &&
                   token_is(node + 2, ">")
               ? (VariableName){node, 1}
               : (VariableName){0};
}

static bool has_use(const Statement *statement, VariableName name)
{
    for (const Statement *at = statement; at < statement->end; at++) {
        if (mentions_in(at, name) & MENTION_USES)
            return true;
    }
    return false;
}

/* The line that follows a statement, and the uses of a variable in a straight line from there. */
static unsigned line_after_uses(const Statement *last, VariableName name)
{
    for (const Statement *at = last; at && !(mentions_in(at, name) & MENTION_SETS);
         at = statement_straight_on(at))
        last = at > last && !statement_is_jump(at) && has_use(at, name) ? at : last;
    const Statement *next = statement_after(last);

    return next && next > last ? next->first->line : 0;
}

StorePlace source_stores_place(const Statement *body, unsigned line)
{
    const Statement *store = outline_at(body, line);
    VariableName word =
        store && store->kind == STATEMENT_PLAIN ? mentions_stored_in(store) : (VariableName){0};

    if (!word.count)
        return (StorePlace){0};
    const Statement *choice = choice_around(store);
    bool has_two_arms = choice && has_twin(choice, store, word, MENTION_SETS);
    VariableName name = saved_copy(body, store, word);

    /* One such store alone may only be copying a field. */
    if (!name.count && choice && !has_two_arms &&
        has_twin(choice, store, unlinked_node(store, word), MENTION_USES)) {
        name = unlinked_node(store, word);
        has_two_arms = true;
    }
    if (name.count)
        return (StorePlace){line_after_uses(has_two_arms ? choice : store, name), true};
    bool starts_arm = store->parent == choice || store->parent == store - 1;

    return (StorePlace){has_two_arms && starts_arm ? choice->first->line : 0, false};
}
