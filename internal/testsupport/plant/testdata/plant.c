// Plants a regression of a known size in a server, through LD_PRELOAD. The environment says which:
//
//   PLANT_SLOWER=0.05     each reply takes that much longer; with PLANT_QUERY=TEXT, only those to requests that hold the text
//   PLANT_STALL=50        one reply in so many waits for 2 ms
//   PLANT_RAM=30          the server holds so many MiB more
//   PLANT_BACKGROUND=0.1  a thread works for that share of the time
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { SOCKETS = 4096 };

// A query spends about this long in the client and the kernel, where the server cannot time it.
static const double outside_us = 40;

static double slower, background, ticks_per_us;
static long stall;
static const char *query;
static char *volatile ballast;
static struct { uint64_t since; long requests; int stalls; } sockets[SOCKETS];

// A large reply is many sends, and a system call in each would be a regression of its own.
static uint64_t ticks(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000ull + t.tv_nsec;
#endif
}

// A profile has to find it by this name.
__attribute__((noinline, noclone)) static void planted_work(double length) {
  for (uint64_t began = ticks(); ticks() - began < length;) {}
}

static double number(const char *name) { return getenv(name) ? atof(getenv(name)) : 0; }

static double seconds(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static void *work(void *unused) {
  for (;;) {
    planted_work(background * 1000 * ticks_per_us);
    usleep((1 - background) * 1000);
  }
  return unused;
}

__attribute__((constructor)) static void plant(void) {
  slower = number("PLANT_SLOWER");
  background = number("PLANT_BACKGROUND");
  stall = number("PLANT_STALL");
  query = getenv("PLANT_QUERY");
  double began = seconds();
  uint64_t first = ticks();
  usleep(2000);
  ticks_per_us = (ticks() - first) / (seconds() - began) / 1e6;
  size_t bytes = number("PLANT_RAM") * (1 << 20);
  if (bytes) ballast = memset(malloc(bytes), 1, bytes);
  pthread_t thread;
  if (background) pthread_create(&thread, NULL, work, NULL);
}

static void received(int fd, const void *data, ssize_t size) {
  if (size <= 0 || fd >= SOCKETS) return;
  int chosen = !query || memmem(data, size, query, strlen(query));
  sockets[fd].since = chosen ? ticks() - outside_us * ticks_per_us : 0;
  sockets[fd].stalls = stall && ++sockets[fd].requests % stall == 0;
}

static void sending(int fd) {
  if (fd < 0 || fd >= SOCKETS || !sockets[fd].since) return;
  planted_work(slower * (ticks() - sockets[fd].since));
  if (sockets[fd].stalls) usleep(2000);
  sockets[fd].stalls = 0;
  sockets[fd].since = ticks();
}

#define REAL(name) static __typeof__(name) *real; if (!real) real = dlsym(RTLD_NEXT, #name)

ssize_t recv(int fd, void *data, size_t size, int flags) {
  REAL(recv);
  ssize_t got = real(fd, data, size, flags);
  received(fd, data, got);
  return got;
}

// The JVM and Redis read and write their sockets as files. A Bolt request begins with a length and the marker
// of a structure, and one to FalkorDB with two lengths and its command.
ssize_t read(int fd, void *data, size_t size) {
  REAL(read);
  ssize_t got = real(fd, data, size);
  if (got > 4 && ((unsigned char *)data)[2] == 0xB3 && ((char *)data)[3] == 0x10) received(fd, data, got);
  if (got > 20 && memmem(data, 20, "\nGRAPH.", 7)) received(fd, data, got);
  return got;
}

ssize_t send(int fd, const void *data, size_t size, int flags) {
  REAL(send);
  sending(fd);
  return real(fd, data, size, flags);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
  REAL(sendmsg);
  sending(fd);
  return real(fd, message, flags);
}

ssize_t write(int fd, const void *data, size_t size) {
  REAL(write);
  sending(fd);
  return real(fd, data, size);
}

ssize_t writev(int fd, const struct iovec *parts, int count) {
  REAL(writev);
  sending(fd);
  return real(fd, parts, count);
}

int close(int fd) {
  REAL(close);
  if (fd >= 0 && fd < SOCKETS) sockets[fd].since = 0;
  return real(fd);
}
