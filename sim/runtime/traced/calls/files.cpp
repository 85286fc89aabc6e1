// Calls that take a path, and file times. The kernel carries them out, on the path that PrivateFiles gives.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <charconv>
#include <climits>
#include <filesystem>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

class RandomDevice final : public OpenFile {
 public:
  explicit RandomDevice(const Program& program) : program_{&program} {}

  int readiness() override { return POLLIN | POLLOUT; }
  long read(std::string& bytes, std::size_t most, bool /*peek*/) override {
    bytes = random_bytes(*program_, std::min<std::size_t>(most, 1 << 20));
    return std::ssize(bytes);
  }
  long write(std::string_view bytes) override { return std::ssize(bytes); }

 private:
  const Program* program_;
};

/// Runs a call whose arguments at these indexes are paths. Leaves it to the kernel if none is translated.
template <std::size_t... Index>
Reply with_paths(Thread& thread) {
  Tracee& call = thread.tracee();
  Tracee::Arguments arguments = call.arguments();
  std::size_t slot = 0;
  if (!(translate_path(thread, arguments, Index, slot++) && ...)) return -ENOENT;
  return arguments == call.arguments() ? Reply{} : call.execute(call.call_number(), arguments);
}

template <std::size_t Index>
long execute_with_path(Thread& thread) {
  const Reply reply = with_paths<Index>(thread);
  return reply ? *reply : thread.tracee().execute();
}

/// The descriptor that a path such as /dev/stderr or /dev/fd/63 stands for, or -1.
int descriptor_named_by(std::string_view path) {
  constexpr std::array<std::string_view, 3> streams{"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  if (const auto* found = std::ranges::find(streams, path); found != streams.end())
    return static_cast<int>(found - streams.begin());
  int descriptor = -1;
  if (path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/"))
    std::from_chars(path.begin() + path.rfind('/') + 1, path.end(), descriptor);
  return descriptor;
}

template <std::size_t Index>
Reply open_file(Thread& thread) {
  Tracee& call = thread.tracee();
  const std::string path = call.read_text(call.argument(Index));
  const int flags = call.call_number() == SYS_creat ? O_CREAT : call.int_argument(Index + 1);
  if (path == "/dev/urandom" || path == "/dev/random")
    return install(thread, call.execute(), std::make_shared<RandomDevice>(program_of(thread)), flags);
  if (const int original = descriptor_named_by(path); const auto file = thread.process().file(original)) {
    const std::uint64_t command = (flags & O_CLOEXEC) != 0 ? F_DUPFD_CLOEXEC : F_DUPFD;
    return install(thread, call.execute(SYS_fcntl, {static_cast<std::uint64_t>(original), command}), file,
                   file->is_nonblocking ? O_NONBLOCK : 0);
  }
  if ((flags & (O_CREAT | O_TRUNC)) == 0) return with_paths<Index>(thread);
  // Otherwise Python's first run would differ from the next, which would find the compiled modules.
  if (path.find("/__pycache__/") != std::string::npos) return -EACCES;
  const long descriptor = execute_with_path<Index>(thread);
  if (descriptor >= 0) note_modified(thread, static_cast<int>(descriptor));
  return descriptor;
}

template <std::size_t Index>
Reply make_folder(Thread& thread) {
  const Tracee& call = thread.tracee();
  return call.read_text(call.argument(Index)).ends_with("/__pycache__") ? -EACCES : with_paths<Index>(thread);
}

/// The time that a program sees for a file with this real modification time.
timespec visible_time(Thread& thread, const timespec& real, bool is_regular, dev_t device, ino_t inode) {
  const Tracer& tracer = tracer_of(thread);
  if (std::pair{real.tv_sec, real.tv_nsec} < std::pair{tracer.real_start.tv_sec, tracer.real_start.tv_nsec})
    return real;
  const auto found = tracer.modification_times.find({device, inode});
  return to_timespec(is_regular && found != tracer.modification_times.end() ? found->second
                                                                            : wall_clock_at_start);
}

long edit_status(Thread& thread, long result, std::size_t argument) {
  if (result < 0) return result;
  const Tracee& call = thread.tracee();
  auto status = call.get<struct stat>(call.argument(argument));
  status.st_atim = status.st_ctim = status.st_mtim =
      visible_time(thread, status.st_mtim, S_ISREG(status.st_mode), status.st_dev, status.st_ino);
  call.put(call.argument(argument), status);
  return result;
}

template <std::size_t Index>
Reply get_status(Thread& thread) {
  return edit_status(thread, execute_with_path<Index>(thread), Index + 1);
}

/// Returns the size of the path that the program gets.
long put_visible_path(Thread& thread, const std::string& real, std::size_t argument) {
  const Tracee& call = thread.tracee();
  const std::string path =
      program_of(thread).files().visible_path(real).substr(0, call.argument(argument + 1));
  call.write(call.argument(argument), path);
  return std::ssize(path);
}

template <std::size_t Index>
Reply read_link(Thread& thread) {
  const long size = execute_with_path<Index>(thread);
  const Tracee& call = thread.tracee();
  if (size < 0) return size;
  const std::string target = call.read(call.argument(Index + 1), static_cast<std::size_t>(size));
  // The link /proc/self holds the real process id.
  if (call.read_text(call.argument(Index)) == "/proc/self") return -EINVAL;
  return put_visible_path(thread, target, Index + 1);
}

Reply get_working_folder(Thread& thread) {
  const long size = thread.tracee().execute();
  const Tracee& call = thread.tracee();
  return size < 0 ? size
                  : put_visible_path(thread, call.read(call.argument(0), static_cast<std::size_t>(size)), 0);
}

Reply get_file_system_status(Thread& thread) {
  Tracee& call = thread.tracee();
  const long result = call.call_number() == SYS_statfs ? execute_with_path<0>(thread) : call.execute();
  if (result < 0) return result;
  auto status = call.get<struct statfs>(call.argument(1));
  status.f_bfree = status.f_bavail = status.f_blocks / 2;
  status.f_ffree = status.f_files / 2;
  call.put(call.argument(1), status);
  return result;
}

}  // namespace

bool translate_path(Thread& thread, Tracee::Arguments& arguments, std::size_t index, std::size_t slot) {
  if (arguments.at(index) == 0) return true;
  const std::string path = thread.tracee().read_text(arguments.at(index));
  const std::optional<std::string> real = program_of(thread).files().real_path(path);
  if (real && real != path) arguments.at(index) = tracer_of(thread).memory.store_path(slot, *real);
  return real.has_value();
}

void note_modified(Thread& thread, int descriptor) {
  struct stat status{};
  if (stat(thread.tracee().proc_path("fd/" + std::to_string(descriptor)).c_str(), &status) == 0)
    tracer_of(thread).modification_times[{status.st_dev, status.st_ino}] = read_clock(thread, CLOCK_REALTIME);
}

void add_file_calls(CallTable& table) {
  table.handle({SYS_open, SYS_creat}, open_file<0>);
  table.handle({SYS_openat}, open_file<1>);
  table.handle({SYS_mkdir}, make_folder<0>);
  table.handle({SYS_mkdirat}, make_folder<1>);
  table.handle({SYS_stat, SYS_lstat}, get_status<0>);
  table.handle({SYS_newfstatat}, get_status<1>);
  table.handle({SYS_fstat},
               [](Thread& thread) -> Reply { return edit_status(thread, thread.tracee().execute(), 1); });
  table.handle({SYS_statfs, SYS_fstatfs}, get_file_system_status);
  table.handle({SYS_readlink}, read_link<0>);
  table.handle({SYS_readlinkat}, read_link<1>);
  table.handle({SYS_getcwd}, get_working_folder);
  table.handle({SYS_access, SYS_chdir, SYS_chmod, SYS_chown, SYS_lchown, SYS_rmdir, SYS_unlink, SYS_truncate,
                SYS_utime, SYS_utimes, SYS_getxattr, SYS_lgetxattr, SYS_setxattr, SYS_lsetxattr,
                SYS_listxattr, SYS_llistxattr, SYS_removexattr},
               with_paths<0>);
  table.handle({SYS_faccessat, SYS_faccessat2, SYS_fchmodat, SYS_fchownat, SYS_unlinkat, SYS_utimensat,
                SYS_futimesat, SYS_inotify_add_watch},
               with_paths<1>);
  table.handle({SYS_rename, SYS_link, SYS_symlink}, with_paths<0, 1>);
  table.handle({SYS_symlinkat}, with_paths<0, 2>);
  table.handle({SYS_renameat, SYS_renameat2, SYS_linkat}, with_paths<1, 3>);
  // Programs then use `stat` and `openat`.
  table.answer<-ENOSYS>({SYS_statx, SYS_openat2});
  // A crash kills the program and not its machine, so nothing depends on what is on the disk.
  table.answer<0>({SYS_fsync, SYS_fdatasync, SYS_sync, SYS_syncfs, SYS_sync_file_range});
  table.leave_untraced({SYS_getdents, SYS_getdents64, SYS_fchdir, SYS_fchmod, SYS_fchown, SYS_fgetxattr,
                        SYS_fsetxattr, SYS_flistxattr, SYS_fallocate, SYS_fadvise64, SYS_readahead, SYS_umask,
                        SYS_memfd_create});
}

}  // namespace tarry::sim::traced
