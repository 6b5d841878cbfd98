#include <stddef.h>

#define OWNER(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define ENTRY(pointer, type, member) OWNER(pointer, type, member)
#define CLEAR(object, member) ((object)->member = 0)

struct link { struct link *next; };
struct job {
  struct link queue;
  int retries;
};
struct timer {
  struct link queue;
};

static struct link queue;

void take(void) {
  struct link *first = queue.next;
  struct job *job = ENTRY(first, struct job, queue);
  CLEAR(job, retries);
}
