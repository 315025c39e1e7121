#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

/// A function in a library that is not loaded until it is called.
/// scripts/write-network-stubs lays these out.
struct LateFunction {
  std::atomic<void*> address;
  const char* name;
  const char* library;
};

/// It cannot throw, since its caller stands in for a C function.
extern "C" void* find_late_function(LateFunction& function) noexcept {
  void* const library = dlopen(function.library, RTLD_LAZY);
  void* const address = library != nullptr ? dlsym(library, function.name) : nullptr;
  if (address == nullptr) {
    std::fprintf(stderr,
                 "error: cannot load the network libraries: %s\n"
                 "  Install CAF and OpenSSL, or raise the limit of 'ulimit -v'.\n",
                 dlerror());
    std::_Exit(2);  // As for any other refusal.
  }
  return function.address = address;
}
