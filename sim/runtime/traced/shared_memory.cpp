#include "sim/runtime/traced/shared_memory.hpp"

#include <elf.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <utility>

#include "sim/base/harness_error.hpp"

// The vDSO's two functions. They are copied into the shared memory, and never run here. The three words at
// the start of that memory are the steady clock, the wall clock, both in microseconds, and the free reads.
// Clocks 2 and 3 count CPU time, and clocks 0 and 5 are the wall clock.
asm(R"(
  .pushsection .rodata
  .globl tarry_vdso_clock_gettime, tarry_vdso_gettimeofday, tarry_vdso_end
  .hidden tarry_vdso_clock_gettime, tarry_vdso_gettimeofday, tarry_vdso_end
tarry_vdso_clock_gettime:
  movabs $0x7E0000000000, %r8
  cmp $7, %edi
  ja 2f
  mov $0b1100, %eax
  bt %edi, %eax
  jc 2f
  decq 16(%r8)
  js 2f
  mov (%r8), %rax
  mov $0b100001, %ecx
  bt %edi, %ecx
  cmovc 8(%r8), %rax
  xor %edx, %edx
  mov $1000000, %ecx
  div %rcx
  imul $1000, %rdx
  mov %rax, (%rsi)
  mov %rdx, 8(%rsi)
  xor %eax, %eax
  ret
2:
  mov $228, %eax
  syscall
  ret
tarry_vdso_gettimeofday:
  movabs $0x7E0000000000, %r8
  test %rdi, %rdi
  jz 2f
  decq 16(%r8)
  js 2f
  mov 8(%r8), %rax
  xor %edx, %edx
  mov $1000000, %ecx
  div %rcx
  mov %rax, (%rdi)
  mov %rdx, 8(%rdi)
  xor %eax, %eax
  ret
2:
  mov $96, %eax
  syscall
  ret
tarry_vdso_end:
  .popsection
)");

// NOLINTNEXTLINE(modernize-avoid-c-arrays): labels have no size.
extern "C" const char tarry_vdso_clock_gettime[], tarry_vdso_gettimeofday[], tarry_vdso_end[];

namespace tarry::sim::traced {
namespace {

using namespace std::string_view_literals;

static_assert(SYS_clock_gettime == 228 && SYS_gettimeofday == 96);

constexpr std::size_t page_bytes = 4096;
constexpr std::string_view names =
    "\0linux-vdso.so.1\0__vdso_clock_gettime\0__vdso_gettimeofday\0LINUX_2.6\0"sv;

/// The least that the loaders of glibc, musl and Go accept as a shared library.
struct VdsoImage {
  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 2> segments;
  std::array<Elf64_Dyn, 9> dynamic;
  std::array<Elf64_Sym, 3> symbols;
  std::array<Elf64_Word, 6> hash_table;  ///< One bucket, with a chain through both functions.
  Elf64_Verdef version;
  Elf64_Verdaux version_name;
  std::array<Elf64_Versym, 3> symbol_versions;
  std::array<char, names.size()> strings;
  std::array<char, 256> code;
};

Elf64_Sym symbol_of(std::string_view name, const char* code) {
  return {.st_name = static_cast<Elf64_Word>(names.find(name)),
          .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
          .st_other = STV_DEFAULT,
          .st_shndx = 1,
          .st_value = offsetof(VdsoImage, code) + static_cast<Address>(code - tarry_vdso_clock_gettime),
          .st_size = 0};
}

VdsoImage make_vdso() {
  VdsoImage image{};
  std::ranges::copy(ELFMAG ""sv, image.header.e_ident);
  image.header.e_ident[EI_CLASS] = ELFCLASS64;
  image.header.e_ident[EI_DATA] = ELFDATA2LSB;
  image.header.e_version = image.header.e_ident[EI_VERSION] = EV_CURRENT;
  image.header.e_type = ET_DYN;
  image.header.e_machine = EM_X86_64;
  image.header.e_ehsize = sizeof(Elf64_Ehdr);
  image.header.e_phoff = offsetof(VdsoImage, segments);
  image.header.e_phentsize = sizeof(Elf64_Phdr);
  image.header.e_phnum = 2;
  constexpr Address dynamic = offsetof(VdsoImage, dynamic);
  image.segments = {{{PT_LOAD, PF_R | PF_X, 0, 0, 0, sizeof image, sizeof image, page_bytes},
                     {PT_DYNAMIC, PF_R, dynamic, dynamic, dynamic, sizeof image.dynamic, sizeof image.dynamic,
                      alignof(Elf64_Dyn)}}};
  image.dynamic = {{{DT_SONAME, {1}},
                    {DT_HASH, {offsetof(VdsoImage, hash_table)}},
                    {DT_SYMTAB, {offsetof(VdsoImage, symbols)}},
                    {DT_SYMENT, {sizeof(Elf64_Sym)}},
                    {DT_STRTAB, {offsetof(VdsoImage, strings)}},
                    {DT_STRSZ, {names.size()}},
                    {DT_VERDEF, {offsetof(VdsoImage, version)}},
                    {DT_VERSYM, {offsetof(VdsoImage, symbol_versions)}}}};
  image.symbols = {{{},
                    symbol_of("__vdso_clock_gettime", tarry_vdso_clock_gettime),
                    symbol_of("__vdso_gettimeofday", tarry_vdso_gettimeofday)}};
  constexpr Elf64_Half version_index = 2;
  constexpr Elf64_Word version_name_hash = 0x3AE'75F6;
  image.version = {VER_DEF_CURRENT, 0, version_index, 1, version_name_hash, sizeof(Elf64_Verdef), 0};
  image.version_name = {static_cast<Elf64_Word>(names.find("LINUX_2.6")), 0};
  image.symbol_versions = {0, version_index, version_index};
  image.hash_table = {1, 3, 1, 0, 2, 0};
  std::ranges::copy(names, image.strings.begin());
  std::copy(&tarry_vdso_clock_gettime[0], &tarry_vdso_end[0], image.code.begin());
  return image;
}

}  // namespace

struct SharedMemory::Layout {
  std::int64_t steady_us;
  std::int64_t wall_us;
  std::int64_t free_reads;
  std::array<std::array<char, PATH_MAX + 1>, 2> paths;
  alignas(page_bytes) VdsoImage vdso;
};

SharedMemory::SharedMemory()
    : id_{shmget(IPC_PRIVATE, sizeof(Layout), 0700)}, layout_{static_cast<Layout*>(shmat(id_, nullptr, 0))} {
  if (id_ < 0) throw HarnessError{"cannot make the memory that the simulator shares with the program"};
  shmctl(id_, IPC_RMID, nullptr);  // It then goes with the last process that has it.
  layout_->vdso = make_vdso();
}

SharedMemory::~SharedMemory() { shmdt(layout_); }

void SharedMemory::map_into(Tracee& tracee) const {
  if (std::cmp_not_equal(tracee.inject(SYS_shmat, {static_cast<Address>(id_), address, SHM_EXEC}), address))
    throw HarnessError{"cannot share the virtual clock with the program"};
}

Address SharedMemory::vdso_address() { return address + offsetof(Layout, vdso); }

void SharedMemory::set_clocks(Duration steady, Duration wall, std::int64_t free_reads) {
  layout_->steady_us = steady.count();
  layout_->wall_us = wall.count();
  layout_->free_reads = free_reads;
}

std::int64_t SharedMemory::free_reads() const { return layout_->free_reads; }

Address SharedMemory::store_path(std::size_t index, std::string_view path) {
  auto& slot = layout_->paths.at(index);
  slot.at(path.copy(slot.data(), PATH_MAX)) = '\0';
  return address + offsetof(Layout, paths) + (index * sizeof slot);
}

}  // namespace tarry::sim::traced
