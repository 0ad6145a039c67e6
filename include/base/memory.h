/* The one rule of ownership: whatever is allocated lives until the process ends.
 *
 * Nothing is freed and growing a list leaves its old items in place, so no pointer dangles and any
 * string may be shared. Running out of memory ends the process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns zeroed memory for `count` items. It never returns NULL. */
void *memory_allocate(size_t count, size_t size);

/* Makes room for `extra` more items. Returns `items`, or a larger copy of its first `count`. */
void *memory_reserve(void *items, size_t count, size_t extra, size_t *capacity, size_t size);

/* For loops over bulk data: memory_release() frees everything allocated since the mark. That
 * includes the growth of older lists, so do not push to one between the two calls. */
typedef struct MemoryBlock *MemoryMark;
MemoryMark memory_mark(void);
void memory_release(MemoryMark mark);

#define NEW(Type) ((Type *)memory_allocate(1, sizeof(Type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growable array. All zeros is the empty list. Copies share storage, so push to only one. */
#define LIST_OF(Type)                                                                              \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define PUSH(list, ...)                                                                            \
    do {                                                                                           \
        (list).items =                                                                             \
            memory_reserve((list).items, (list).count, 1, &(list).capacity, sizeof *(list).items); \
        (list).items[(list).count] = (__VA_ARGS__);                                                \
        (list).count++;                                                                            \
    } while (0)

/* `more` is another list of the same items. It is evaluated many times. */
#define PUSH_ALL(list, more)                                                                       \
    do {                                                                                           \
        for (size_t pushed = 0; pushed < (more).count; pushed++)                                   \
            PUSH(list, (more).items[pushed]);                                                      \
    } while (0)

#define LAST(list) ((list).items[(list).count - 1])

/* Points `item` at each of the list's items in turn. */
#define EACH(Type, item, list)                                                                     \
    for (Type *item = (list).items; item && item < (list).items + (list).count; item++)
