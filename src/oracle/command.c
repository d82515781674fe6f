#include "oracle/command.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define NAME "--oracle-cmd"
#define MAX_SILENCE_SECONDS 120.0
/* Past the budget, a command may still be as slow as it has been, and a little slower. */
#define GRACE_SECONDS 0.6
#define GRACE_PER_SILENCE 5

enum { POLL_MILLISECONDS = 20, SPARE_REPLY_BYTES = 1 << 16 };

/* One batch on its way out and back. */
typedef struct {
    size_t request_size, sent;
    size_t patterns, answered, buffered;
    kl_block *outputs;
} exchange;

kl_status kl_oracle_command_start(kl_oracle_command *command, const char *text, size_t inputs,
                                  size_t outputs, kl_error *err)
{
    command->inputs = inputs;
    command->outputs = outputs;
    command->reply_capacity = outputs + SPARE_REPLY_BYTES;
    command->request = KL_NEW(&command->pool, char, KL_LANES *(inputs + 1) + 1);
    command->reply = KL_NEW(&command->pool, char, command->reply_capacity);
    if (command->pool.failed)
        return kl_no_memory(err);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return kl_fail(err, KL_UNAVAILABLE, NAME ": %s", strerror(errno));
    command->socket = ends[0];
    command->started = true;
    const char *const argv[] = {"sh", "-c", text, NULL};
    const kl_command shell = {argv, NULL, ends[1], ends[1], STDERR_FILENO};
    const kl_status status = kl_process_start(&command->process, &shell, err);
    close(ends[1]);
    return status;
}

void kl_oracle_command_stop(kl_oracle_command *command)
{
    if (command->started)
        close(command->socket);
    /* The end of its input lets the command shut down by itself. */
    const kl_budget moment = kl_budget_of(command->status == KL_OK ? 0.2 : 0, 1);
    int code;
    if (command->process.id)
        kl_process_wait(&command->process, &moment, &code);
    kl_process_stop(&command->process);
    kl_pool_free(&command->pool);
}

static size_t format_request(kl_oracle_command *command, const kl_block *inputs, size_t patterns)
{
    char *next = command->request;
    for (size_t lane = 0; lane < patterns; lane++) {
        for (size_t i = 0; i < command->inputs; i++)
            *next++ = (char)('0' + kl_lane(&inputs[i], lane));
        *next++ = '\n';
    }
    *next++ = '\n';
    return (size_t)(next - command->request);
}

static kl_status refuse_line(kl_oracle_command *command, const char *line, size_t length,
                             kl_error *err)
{
    return kl_fail_at(err, NAME, command->lines_read,
                      "expected %zu binary digits but it said '%.*s'%s", command->outputs,
                      (int)KL_MIN(length, 60), line, length > 60 ? "..." : "");
}

static kl_status parse_line(kl_oracle_command *command, exchange *x, const char *line,
                            size_t length, kl_error *err)
{
    command->lines_read++;
    while (length && (line[length - 1] == '\r' || line[length - 1] == ' '))
        length--;
    if (!length)
        return KL_OK;
    if (x->answered == x->patterns)
        return kl_fail_at(err, NAME, command->lines_read, "more answers than patterns");
    if (length != command->outputs)
        return refuse_line(command, line, length, err);
    for (size_t i = 0; i < length; i++) {
        if ((line[i] | 1) != '1')
            return refuse_line(command, line, length, err);
        kl_lane_set(&x->outputs[i], x->answered, line[i] & 1);
    }
    x->answered++;
    return KL_OK;
}

static kl_status report_end(kl_oracle_command *command, kl_error *err)
{
    const kl_budget moment = kl_budget_of(0.2, 1);
    int code;
    if (kl_process_wait(&command->process, &moment, &code))
        return kl_fail_at(err, NAME, 0, "ended with exit code %d before it answered", code);
    return kl_fail_at(err, NAME, 0, "closed its output before it answered");
}

static kl_status receive(kl_oracle_command *command, exchange *x, kl_error *err)
{
    const ssize_t got = recv(command->socket, command->reply + x->buffered,
                             command->reply_capacity - x->buffered, MSG_DONTWAIT);
    if (got <= 0)
        return got < 0 && (errno == EAGAIN || errno == EINTR) ? KL_OK : report_end(command, err);
    const char *line = command->reply, *end = line + x->buffered + got;
    for (const char *stop; (stop = memchr(line, '\n', end - line)); line = stop + 1)
        KL_TRY(parse_line(command, x, line, stop - line, err));
    x->buffered = end - line;
    memmove(command->reply, line, x->buffered);
    if (x->buffered < command->reply_capacity)
        return KL_OK;
    command->lines_read++;
    return refuse_line(command, line, x->buffered, err);
}

/* Writes and reads by turns, since a command may answer a line before it reads the next. */
static kl_status run_exchange(kl_oracle_command *command, exchange *x, kl_error *err)
{
    double last_answer = kl_now();
    while (x->answered < x->patterns || x->sent < x->request_size) {
        struct pollfd watch = {command->socket,
                               x->sent < x->request_size ? POLLIN | POLLOUT : POLLIN, 0};
        poll(&watch, 1, POLL_MILLISECONDS);
        if (watch.revents & POLLOUT) {
            const ssize_t sent = send(command->socket, command->request + x->sent,
                                      x->request_size - x->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
            x->sent += (size_t)KL_MAX(sent, 0);
        }
        const size_t answered = x->answered;
        if (watch.revents & ~POLLOUT)
            KL_TRY(receive(command, x, err));
        if (x->answered > answered) {
            command->longest_silence = KL_MAX(command->longest_silence, kl_now() - last_answer);
            last_answer = kl_now();
        }
        const double silence = kl_now() - last_answer;
        const bool late = command->budget && kl_budget_spent(command->budget);
        if (silence > (late ? GRACE_SECONDS + GRACE_PER_SILENCE * command->longest_silence
                            : MAX_SILENCE_SECONDS))
            return kl_fail_at(err, NAME, 0,
                              "gave no answer for %.1f s; it must print a line for each pattern "
                              "and flush at the empty line",
                              silence);
    }
    return KL_OK;
}

kl_status kl_oracle_command_query(kl_oracle_command *command, const kl_block *inputs,
                                  kl_block *outputs, size_t patterns, kl_error *err)
{
    for (size_t batch = 0; command->status == KL_OK && batch < kl_batches_for(patterns); batch++) {
        exchange x = {.patterns = KL_MIN(patterns - batch * KL_LANES, (size_t)KL_LANES),
                      .outputs = outputs + batch * command->outputs};
        x.request_size = format_request(command, inputs + batch * command->inputs, x.patterns);
        command->status = run_exchange(command, &x, &command->failure);
    }
    if (command->status != KL_OK)
        *err = command->failure;
    return command->status;
}
