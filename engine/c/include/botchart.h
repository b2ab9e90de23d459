/* The C interface of botchart. docs/c.md is its manual.
 * Generated in engine/c by `cbindgen -c cbindgen.toml src/lib.rs -o include/botchart.h`. */

#ifndef BOTCHART_H
#define BOTCHART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The entity that a machine calls `none`.
#define BOTCHART_NOBODY UINT64_MAX

// How a call went. For any but `BOTCHART_OK`, `botchart_last_error` tells the cause. Later versions may add codes.
typedef int32_t BotchartCode;

// Any number of bots that run one machine.
typedef struct BotchartCrowd {
  // Never 0.
  uint64_t id;
} BotchartCrowd;

// Which member of a `BotchartValue` counts, or what the items of a column are.
typedef uint32_t BotchartType;

// The content of a `BotchartValue`.
typedef union BotchartContent {
  // For `BOTCHART_BOOL`.
  bool boolean;
  // For `BOTCHART_INT`.
  int32_t integer;
  // For `BOTCHART_FLOAT`.
  float number;
  // For `BOTCHART_VEC3`.
  float vec3[3];
  // For `BOTCHART_ENTITY`.
  uint64_t entity;
  // For `BOTCHART_TEXT`.
  const char *text;
} BotchartContent;

// The value of a variable, a field or an argument.
typedef struct BotchartValue {
  // Which member of `as` counts.
  BotchartType type;
  // The value.
  union BotchartContent as;
} BotchartValue;

// A value for the variable or field of this name.
typedef struct BotchartNamed {
  // The name.
  const char *name;
  // The value.
  struct BotchartValue value;
} BotchartNamed;

// A bot of a crowd.
typedef struct BotchartBot {
  // It stays the same through reloads and snapshots. A double cannot hold it.
  uint64_t id;
} BotchartBot;

// How a task stands.
typedef uint32_t BotchartTaskStatus;

// A loaded machine.
typedef struct BotchartMachine {
  // Never 0.
  uint64_t id;
} BotchartMachine;

// What a callback is asked. It lasts until the callback returns.
typedef struct BotchartCall {
  // The `user` of the binding.
  void *user;
  // The bot that asks.
  struct BotchartBot bot;
  // Its entity.
  uint64_t entity;
  // For a task: tells this run of it from all others of the bot, also after a reload or a restore.
  uint64_t task;
  // The arguments.
  const struct BotchartValue *args;
  // How many there are.
  size_t arg_count;
} BotchartCall;

// A function of the game. Set `condition`, or `action`, or for a task any of `start`, `tick` and `stop`; leave the rest null.
typedef struct BotchartBinding {
  // Its name in machines.
  const char *name;
  // The types of its arguments, such as "entity, float", which are checked as a machine is bound. An enum is "text". Null takes any.
  const char *args;
  // Anything, for the callbacks.
  void *user;
  // Answers a guard.
  bool (*condition)(const struct BotchartCall *call);
  // Performs an action.
  void (*action)(const struct BotchartCall *call);
  // Starts a task.
  void (*start)(const struct BotchartCall *call);
  // Ticks a task. Without it the task sleeps until `botchart_finish_task`, and costs nothing meanwhile.
  BotchartTaskStatus (*tick)(const struct BotchartCall *call, float dt);
  // Stops a task, exactly once for each start. It gets no arguments.
  void (*stop)(const struct BotchartCall *call, BotchartTaskStatus status);
} BotchartBinding;

// An open debug link.
typedef struct BotchartLink {
  // Never 0.
  uint64_t id;
} BotchartLink;

// A machine file that the game has read itself.
typedef struct BotchartFile {
  // Its path, as the files that use it would reach it.
  const char *name;
  // Its content: UTF-8, or UTF-16 with a byte order mark.
  const void *bytes;
  // How many bytes there are.
  size_t size;
} BotchartFile;

// A variable. It suits every crowd whose machine has one of that name, also after a reload, and is never freed.
typedef struct BotchartVariable {
  // Never 0.
  uint64_t id;
} BotchartVariable;

// The call did its work.
#define BOTCHART_OK 0

// A pointer is null, text is not UTF-8, or a number is out of its range.
#define BOTCHART_BAD_ARGUMENT 1

// The machine, crowd, bot, task or variable is gone, or never was.
#define BOTCHART_STALE_HANDLE 2

// The machine has no variable, field or state of that name.
#define BOTCHART_UNKNOWN_NAME 3

// A value has another type than its variable or field, or a column is too short.
#define BOTCHART_WRONG_TYPE 4

// A machine does not load, or needs a function that is not bound.
#define BOTCHART_BAD_MACHINE 5

// A snapshot is damaged, or from a newer version.
#define BOTCHART_BAD_SNAPSHOT 6

// The crowd, or a bot's queue of events, is full.
#define BOTCHART_FULL 7

// The crowd is in another call: on another thread, or the one that is calling back.
#define BOTCHART_BUSY 8

// A bug in botchart. The crowd that met it can only be freed.
#define BOTCHART_INTERNAL 9

// The operating system refused, as for a port that is taken.
#define BOTCHART_SYSTEM 10

// It goes on. For `stop`: it was interrupted.
#define BOTCHART_TASK_RUNNING 0

// It has succeeded.
#define BOTCHART_TASK_SUCCESS 1

// It has failed. So has one that returns a number that is not a status.
#define BOTCHART_TASK_FAILURE 2

// `bool`.
#define BOTCHART_BOOL 1

// `int32_t`.
#define BOTCHART_INT 2

// `float`.
#define BOTCHART_FLOAT 3

// `float[3]`.
#define BOTCHART_VEC3 4

// `uint64_t`: the game's own number for something, or `BOTCHART_NOBODY`.
#define BOTCHART_ENTITY 5

// `const char *`: text or an enum's value. Text from botchart lasts until the program ends.
#define BOTCHART_TEXT 6

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Adds a bot, with some of its inputs and params set. With `BOTCHART_NOBODY` it gets an entity that no other bot of this crowd has.
BotchartCode botchart_spawn(struct BotchartCrowd crowd,
                            uint64_t entity,
                            const struct BotchartNamed *values,
                            size_t count,
                            struct BotchartBot *result);

// Removes a bot, and stops its tasks.
BotchartCode botchart_remove(struct BotchartCrowd crowd, struct BotchartBot bot);

// The bot's index in columns. It keeps that for life, and a later bot may get it again.
BotchartCode botchart_slot(struct BotchartCrowd crowd, struct BotchartBot bot, size_t *result);

// How many items a column needs: one more than the highest slot that has a bot. It looks at every bot.
BotchartCode botchart_slot_count(struct BotchartCrowd crowd, size_t *result);

// The bot with this entity, as after `botchart_restore`. With none it is a stale handle.
BotchartCode botchart_find_bot(struct BotchartCrowd crowd, uint64_t entity, struct BotchartBot *result);

// Queues an event for the bot's next tick. A field that is left out has its type's default.
// An event that the machine does not declare is no error: only wildcards take it.
//
// `sender` is the entity that the bot reads as `event.sender`, or `BOTCHART_NOBODY`.
BotchartCode botchart_send(struct BotchartCrowd crowd,
                           struct BotchartBot bot,
                           const char *event,
                           uint64_t sender,
                           const struct BotchartNamed *values,
                           size_t count);

// Ends a running task with `BOTCHART_TASK_SUCCESS` or `BOTCHART_TASK_FAILURE`. One that was stopped already is a stale handle.
BotchartCode botchart_finish_task(struct BotchartCrowd crowd,
                                  struct BotchartBot bot,
                                  uint64_t task,
                                  BotchartTaskStatus status);

// Sets how fast time passes for one bot: 1 is the crowd's pace. At 0 it stands still, and later goes on where it was.
BotchartCode botchart_set_time_scale(struct BotchartCrowd crowd, struct BotchartBot bot, float scale);

// How fast time passes for the bot.
BotchartCode botchart_time_scale(struct BotchartCrowd crowd, struct BotchartBot bot, float *result);

// Whether the bot is in the state with this path, or this unique ending of one.
BotchartCode botchart_is_active(struct BotchartCrowd crowd, struct BotchartBot bot, const char *path, bool *result);

// The paths of the bot's innermost active states, a line for each.
BotchartCode botchart_leaves(struct BotchartCrowd crowd, struct BotchartBot bot, const char **result);

// Why the last failed call on this thread failed. The text lasts until the next one does.
const char *botchart_last_error(void);

// The version of the library, such as "0.1.0".
const char *botchart_version(void);

// Makes an empty crowd. `bindings` are copied, and must have every function that the machine calls.
BotchartCode botchart_new_crowd(struct BotchartMachine machine,
                                const struct BotchartBinding *bindings,
                                size_t count,
                                uint64_t seed,
                                struct BotchartCrowd *result);

// Frees a crowd. It calls nothing back: to have the running tasks stopped, remove their bots first.
BotchartCode botchart_free_crowd(struct BotchartCrowd crowd);

// Ticks every bot. The callbacks run on this thread.
BotchartCode botchart_tick(struct BotchartCrowd crowd, float dt);

// What went wrong in the last tick or exchange, a line for each, or empty text. Call it after every tick.
BotchartCode botchart_faults(struct BotchartCrowd crowd, const char **result);

// What the last reload or restore could not keep, a line for each, or empty text.
BotchartCode botchart_losses(struct BotchartCrowd crowd, const char **result);

// Carries messages and published variables among several crowds. Call it between their ticks.
BotchartCode botchart_exchange(const struct BotchartCrowd *crowds, size_t count);

// Moves the bots over to another machine, keeping all that matches. If that fails, nothing changes.
BotchartCode botchart_reload(struct BotchartCrowd crowd, struct BotchartMachine machine);

// Reloads the crowd if one of its machine's files was saved, and tells whether it did. Call it once a frame; it never waits.
//
// The machine must come from `botchart_load`. A save that does not load is one `BOTCHART_BAD_MACHINE`, and the bots go on.
// So is one that drops or retypes a variable that `botchart_variable` has looked up in this crowd.
BotchartCode botchart_hot_reload(struct BotchartCrowd crowd,
                                 bool *result);

// Listens on `port` of 127.0.0.1, or on a free one if that is 0, for an editor that knows `token`.
BotchartCode botchart_listen(uint16_t port, const char *token, struct BotchartLink *result);

// The port that the link listens on.
BotchartCode botchart_link_port(struct BotchartLink link, uint16_t *result);

// Shows the crowds to the editor and does what it asks, which may be a reload. It never waits.
//
// The result is true while the editor wants the game paused. Call it after each tick, and once a frame while paused, with the
// crowds in the same order.
BotchartCode botchart_serve(struct BotchartLink link,
                            const struct BotchartCrowd *crowds,
                            size_t count,
                            bool *result);

// Closes a link.
BotchartCode botchart_free_link(struct BotchartLink link);

// Loads the file at `path`, and those that it uses.
BotchartCode botchart_load(const char *path, struct BotchartMachine *result);

// Loads the first of `files`, and from the others those that it uses. It does not touch the disk.
BotchartCode botchart_load_files(const struct BotchartFile *files, size_t count, struct BotchartMachine *result);

// What loading found doubtful, or empty text.
BotchartCode botchart_warnings(struct BotchartMachine machine, const char **result);

// Frees a machine. Crowds that run it go on.
BotchartCode botchart_free_machine(struct BotchartMachine machine);

// All bots of the crowd as versioned JSON.
BotchartCode botchart_snapshot(struct BotchartCrowd crowd, const char **result);

// Replaces all bots with a snapshot's. If the machine was edited since, the rules of a reload apply.
BotchartCode botchart_restore(struct BotchartCrowd crowd, const char *snapshot);

// One bot as versioned JSON, with its timers, tasks, waiting events and random stream. It stays in its crowd.
BotchartCode botchart_save_bot(struct BotchartCrowd crowd, struct BotchartBot bot, const char **result);

// The same, and the bot leaves its crowd. No task is stopped: keep your side of them for when the bot is back.
BotchartCode botchart_take_bot(struct BotchartCrowd crowd, struct BotchartBot bot, const char **result);

// Puts a saved bot into any crowd, with a new handle. If that runs another machine, the rules of a reload apply.
BotchartCode botchart_insert_bot(struct BotchartCrowd crowd, const char *saved, struct BotchartBot *result);

// Makes `to` a copy of `from`, in the memory that it has, for rollback. It gets the machine and the bindings too, and nothing is called back.
BotchartCode botchart_copy_crowd(struct BotchartCrowd from,
                                 struct BotchartCrowd to);

// A hash of all that the bots store, which is the same on every computer that has played the same.
BotchartCode botchart_hash(struct BotchartCrowd crowd, uint64_t *result);

// Looks a variable up.
BotchartCode botchart_variable(struct BotchartCrowd crowd, const char *name, struct BotchartVariable *result);

// Writes one bot's variable. An int fits a float.
BotchartCode botchart_set(struct BotchartCrowd crowd,
                          struct BotchartBot bot,
                          struct BotchartVariable variable,
                          const struct BotchartValue *value);

// Reads one bot's variable.
BotchartCode botchart_get(struct BotchartCrowd crowd,
                          struct BotchartBot bot,
                          struct BotchartVariable variable,
                          struct BotchartValue *result);

// Writes a variable of all bots from an array with an item for each slot. The type is any but text.
BotchartCode botchart_write_column(struct BotchartCrowd crowd,
                                   struct BotchartVariable variable,
                                   BotchartType type,
                                   const void *column,
                                   size_t count);

// Reads a variable of all bots into an array with an item for each slot; vacant ones get zeros. The type is any but text.
BotchartCode botchart_read_column(struct BotchartCrowd crowd,
                                  struct BotchartVariable variable,
                                  BotchartType type,
                                  void *column,
                                  size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BOTCHART_H */
