/* The program's types, as far as pointers are concerned: without typedefs and qualifiers, and one
 * Type for all the copies that units and objects have of it. */
#pragma once

#include "core/model/inspection.h"
#include "report/host/host.h"

#include <elfutils/libdw.h>

/* Damaged debug info can have a type contain itself, so each descent stops here. */
enum { DEEPEST_TYPE = 48 };

/* One for each distinct name in each distinct namespace or class. */
typedef struct Name {
    HashNode node;
    const struct Name *scope;
    const char *text;
    Array *definitions; /* Of Type *. */
} Name;

typedef enum {
    TYPE_OPAQUE, /* void, a function, or a record that nothing defines. */
    TYPE_NUMBER,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_UNION /* Or an enum of Rust's. */
} TypeKind;

typedef struct {
    const char *name; /* NULL for a base class, and for what the programmer does not write. */
    size_t offset;
    struct Type *type;
} Member;

/* What the types of one graph share. */
typedef struct {
    Arena *arena;
    unsigned word_bytes, widest_alignment;
    HashTable by_entry, plain, embedders;
    Rounding rounding; /* Of the blocks' sizes. */
} TypeStore;

typedef struct Type {
    TypeStore *store;
    TypeKind kind;
    size_t size;         /* 0 for an array of any length. */
    size_t slack;        /* How much larger a block of it may be. */
    struct Type *target; /* Of a pointer or an array, or what a container's block carries. */
    const Name *name;
    const char *prefix; /* If set, it is called by this and its target's name. */
    Dwarf_Die entry;
    const CodeObject *object; /* The first that has it. */
    bool is_declaration, is_unsigned;
    bool is_library;  /* Of the language's standard library. */
    bool is_enum;     /* Of Rust's. */
    bool is_inside;   /* Its blocks are the inside of a container. */
    bool is_plumbing; /* They only lead to more of it. */

    /* Each of these is worked out when first needed, by the module that it names. */
    struct Type *pointer, *array;               /* type */
    const char *label;                          /* type */
    const char *linked_name;                    /* catalog */
    Array *members;                             /* entries */
    bool has_destructor, has_sought_destructor; /* entries */
    const struct LibraryRule *rule;             /* libraries */
    struct Type *node, *index;                  /* libraries */
    bool has_sought_rule;                       /* libraries */
    struct Slot *slots;                         /* layout */
    Array *uses;                                /* embedders */
    struct Type *with_cookie[2];                /* claims */
    bool is_header;                             /* claims: blocks are seen to go on past it. */
} Type;

Type *type_new(TypeStore *store, TypeKind kind, size_t size);

/* One for each name and size. The name must last. */
Type *type_plain(TypeStore *store, TypeKind kind, const char *name, size_t size);
Type *type_pointer_to(Type *target);

/* With a count of 0, of any length. */
Type *type_array_of(Type *element, size_t count);

/* A record that debug info lacks. It is called `prefix` and the name of `target`. */
Type *type_made_up(const char *prefix, Type *target, size_t size);
void type_add_member(Type *record, const char *name, size_t offset, Type *type);

/* Whether a block of a size may have been asked for with another. */
static inline bool type_store_rounds_to(const TypeStore *store, size_t asked, size_t size)
{
    return size >= asked &&
           size - asked <= rounding_slack(store->rounding, size, store->word_bytes);
}

static inline bool type_has_members(const Type *type)
{
    return type->kind == TYPE_RECORD || type->kind == TYPE_UNION;
}

/* Both are interned. The label is escaped, and follows --shorten-templates. */
const char *name_in_full(const Name *name);
const char *type_label(Type *type);
