// Streams, events and graphs.
#include "standin.h"

typedef struct {
  Object object;
  Stream* stream;
  uint64_t count;
} Event;

typedef struct Graph {
  Object object;
  Op* ops;
  struct Graph* last_child;
} Graph;

static Stream* streams;  // those that may have work left
static uint64_t serial;

void enqueue(Stream* stream, Op op) {
  Op* node = malloc(sizeof op);
  *node = op;
  node->serial = ++serial;
  node->next = NULL;
  *(stream->head ? &stream->tail->next : &stream->head) = node;
  stream->tail = node;
  if (!stream->capturing) stream->queued++;
}

static int conflict(const Op* a, const Op* b) {
  for (const Access* x = a->uses; x < a->uses + 4 && x->object; x++)
    for (const Access* y = b->uses; y < b->uses + 4 && y->object; y++)
      if (x->object == y->object && (x->write || y->write) && x->lo < y->hi && y->lo < x->hi) return 1;
  return 0;
}

// Everything that op waited for has run. So earlier work that has not, and
// touches the same bytes, was not waited for.
static int safe_to_run(const Op* op) {
  for (Stream* other = streams; other; other = other->next)
    for (Op* earlier = other->head; earlier && !other->capturing && earlier->serial < op->serial; earlier = earlier->next)
      if (conflict(op, earlier)) violation("race between two streams");
  for (const Access* x = op->uses; x < op->uses + 4 && x->object; x++)
    if (!x->object->alive) {
      violation("queued work uses something that has been released");
      return 0;
    }
  return 1;
}

void drain(Stream* stream, uint64_t count) {
  while (stream->done < count) {
    Op* op = stream->head;
    if (op->after) drain(op->after, op->after_count);
    if (op->run && safe_to_run(op)) op->run(op);
    stream->head = op->next;
    stream->done++;
    free(op);
  }
}

// The stream with the newest work goes first, which shows the most races.
void drain_all(void) {
  for (;;) {
    Stream* newest = NULL;
    for (Stream* s = streams; s; s = s->next)
      if (s->done < s->queued && (!newest || s->tail->serial > newest->tail->serial)) newest = s;
    if (!newest) return;
    drain(newest, newest->queued);
  }
}

int cuStreamCreateWithPriority(Stream** stream, unsigned flags, int priority) {
  ENTER(NEEDS_CONTEXT);
  if (flags != 1) violation("a stream that blocks on the default stream");
  *stream = create(STREAM, sizeof(Stream));
  (*stream)->next = streams;
  streams = *stream;
  return OK;
}

int cuStreamDestroy_v2(Stream* stream) {
  ENTER_RELEASE();
  VALID(stream, STREAM);
  if (stream->capturing) violation("a stream destroyed while it captures");
  drain(stream, stream->queued);
  Stream** link = &streams;
  while (*link != stream) link = &(*link)->next;
  *link = stream->next;
  retire(stream);
  return status;
}

int cuStreamSynchronize(Stream* stream) {
  BEGIN(NEEDS_CONTEXT);
  if (fault) drain_all();  // a dead context has nothing in flight
  if (status) return status;
  if (!stream) return current()->default_done = current()->default_queued, OK;
  VALID(stream, STREAM);
  if (stream->capturing) return violation("a wait for a stream that captures"), CAPTURE_UNSUPPORTED;
  uint64_t count = stream->queued;
  if (stream->done < count) wait_for_gate();
  drain(stream, count);
  return OK;
}

int cuStreamQuery(Stream* stream) {
  ENTER(NEEDS_CONTEXT);
  return stream && stream->done < stream->queued ? NOT_READY : OK;
}

int cuEventCreate(Event** event, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  *event = create(EVENT, sizeof(Event));
  return OK;
}

int cuEventDestroy_v2(Event* event) {
  ENTER_RELEASE();
  VALID(event, EVENT);
  retire(event);
  return status;
}

int cuEventRecord(Event* event, Stream* stream) {
  ENTER(NEEDS_CONTEXT);
  VALID(event, EVENT);
  VALID(stream, STREAM);
  if (stream->capturing) violation("an event in a capture");
  event->stream = stream;
  event->count = stream->queued;
  return OK;
}

int cuStreamWaitEvent(Stream* stream, Event* event, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  VALID(event, EVENT);
  VALID(stream, STREAM);
  if (stream->capturing) violation("an event in a capture");
  enqueue(stream, (Op){.after = event->stream, .after_count = event->count});
  return OK;
}

int cuEventSynchronize(Event* event) {
  BEGIN(NEEDS_CONTEXT);
  if (fault) drain_all();
  if (status) return status;
  VALID(event, EVENT);
  Event at = *event;
  if (at.stream->done < at.count) wait_for_gate();
  drain(at.stream, at.count);
  return OK;
}

// Each operation takes a millisecond. This is the symbol of drivers before 12.8.
int cuEventElapsedTime(float* ms, Event* start, Event* end) {
  ENTER(NEEDS_CONTEXT);
  VALID(start, EVENT);
  VALID(end, EVENT);
  if (start->stream->done < start->count || end->stream->done < end->count) return NOT_READY;
  *ms = (float)end->count - (float)start->count;
  return OK;
}

int cuStreamBeginCapture_v2(Stream* stream, int mode) {
  ENTER(NEEDS_CONTEXT);
  VALID(stream, STREAM);
  drain(stream, stream->queued);
  stream->capturing = 1;
  return OK;
}

int cuStreamEndCapture(Stream* stream, Graph** graph) {
  ENTER_RELEASE();
  VALID(stream, STREAM);
  if (!status) {
    *graph = create(GRAPH, sizeof(Graph));
    (*graph)->ops = stream->head;
  }
  stream->head = NULL;
  stream->capturing = 0;
  return status;
}

int any_capture(void) {
  for (Stream* s = streams; s; s = s->next)
    if (s->capturing) return 1;
  return 0;
}

int cuGraphCreate(Graph** graph, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  *graph = create(GRAPH, sizeof(Graph));
  return OK;
}

// A graph is one chain, so each child must follow the one before it.
int cuGraphAddChildGraphNode(Graph** node, Graph* graph, Graph** after, size_t count, Graph* child) {
  ENTER(NEEDS_CONTEXT);
  VALID(graph, GRAPH);
  VALID(child, GRAPH);
  if ((count ? *after : NULL) != graph->last_child) violation("a graph's operations out of order");
  Op** end = &graph->ops;
  while (*end) end = &(*end)->next;
  *end = child->ops;
  *node = graph->last_child = child;
  return OK;
}

int cuGraphInstantiateWithFlags(Graph** exec, Graph* graph, unsigned long long flags) {
  ENTER(NEEDS_CONTEXT);
  VALID(graph, GRAPH);
  *exec = create(GRAPH, sizeof(Graph));
  (*exec)->ops = graph->ops;
  return OK;
}

int cuGraphLaunch(Graph* exec, Stream* stream) {
  ENTER(NEEDS_CONTEXT);
  VALID(exec, GRAPH);
  VALID(stream, STREAM);
  for (Op* op = exec->ops; op; op = op->next) enqueue(stream, *op);
  return OK;
}

static int destroy_graph(Graph* graph, int status) {
  VALID(graph, GRAPH);
  retire(graph);
  return status;
}

int cuGraphDestroy(Graph* graph) {
  ENTER_RELEASE();
  return destroy_graph(graph, status);
}

int cuGraphExecDestroy(Graph* exec) {
  ENTER_RELEASE();
  return destroy_graph(exec, status);
}
