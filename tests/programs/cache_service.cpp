// Threaded service whose caches grow. Nothing is lost; all is reachable.
// clang-format off
// Run:   ./cache_O2 [N=1000] [live]    live: one more round per line on stdin, until EOF
// TRUE per round (4 threads x N=1000; libstdc++, x86-64), all under worker_loop -> handle_request:
//   remember_session  4000 map nodes x 72 = 288000      held by g_sessions
//   remember_session  4000 strings  x 201 = 804000      held by g_sessions (via the nodes)
//   remember_blob     4000 hash nodes x 40 = 160000     held by g_registry->blobs
//   remember_blob     4000 vectors  x 512 = 2048000     held by g_registry->blobs
//   remember_blob     1 bucket array, 5087 x 8 = 40696 after round 1
//   scratch_reply     4000 x 4096 allocated and freed: 0 live
//   g_sessions retains 1092000 until main returns (its destructor frees it: 0 at exit); g_registry retains 2248696 + its own 56.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>
#include <unordered_map>
#include <vector>
#define NI __attribute__((noinline))
struct Registry { std::unordered_map<long, std::vector<char>> blobs; };
std::map<long, std::string> g_sessions;
Registry *g_registry; std::mutex g_lock;
NI void remember_session(long id) {
  std::lock_guard<std::mutex> l(g_lock);
  g_sessions[id] = std::string(200, 's'); /* @session */
}
NI void remember_blob(long id) {
  std::lock_guard<std::mutex> l(g_lock);
  g_registry->blobs[id].resize(512); /* @blob */
}
volatile char g_sink;
NI void scratch_reply(long id) {
  std::vector<char> v(4096, (char)id); asm volatile("" ::"r"(v.data()) : "memory"); g_sink = v[7];
}
NI void handle_request(long id) { remember_session(id); remember_blob(id); scratch_reply(id); asm volatile(""); }
NI void worker_loop(long base, long n) { for (long i = 0; i < n; i++) handle_request(base + i); }
int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 1000, next = 0; char c;
  g_registry = new Registry; /* @registry */
  do {
    std::vector<std::thread> ts;
    for (int t = 0; t < 4; t++, next += n) ts.emplace_back(worker_loop, next, n);
    for (auto &t : ts) t.join();
    if (argc > 2 && write(1, "round\n", 6) < 0) return 1;
  } while (argc > 2 && read(0, &c, 1) == 1);
}
