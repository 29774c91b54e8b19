#pragma once

#include "binary/elf_module.h"
#include "binary/user/file_identity.h"
#include "binary/user/live_file.h"

namespace hotline::binary {

// A program, a library, or any other file that a process mapped.
class FileModule : public ElfModule {
 public:
  // `live` is empty for a recording.
  FileModule(ModuleId id, const MappedFile& mapping, LiveFile live, const Context& context);

  BuildId build_id() const override { return build_id_; }
  BuildId fingerprint() const override { return fingerprint_; }
  std::optional<i64> built_ns() const override;
  std::optional<ElfAddress> address_of(FileOffset offset) const override;
  std::optional<FileOffset> offset_of(ElfAddress address) const override;

  // The file, if it has been found already. Never searches.
  const ElfFile* file_at_hand() const;

 private:
  const FoundObject& found() const override;
  FoundObject search_for_file() const;
  FoundObject search_through_process(FileSearch& search) const;
  FoundObject download(const Diagnosis& local_failure) const;
  std::vector<Place> places() const;
  Objection objection() const;
  Diagnosis explain(const FileSearch& search) const;
  FoundObject adopt(std::unique_ptr<ElfFile> file, const Root& root) const;

  FileIdentity identity_;
  BuildId build_id_;
  BuildId fingerprint_;
  MappedRegion region_;
  FileSearch live_search_;
  bool needs_privilege_;
  Lazy<FoundObject> found_;
  Lazy<FoundObject> downloaded_;
  Lazy<std::optional<i64>> built_ns_;
};

}  // namespace hotline::binary
