#include "binary/place.h"

#include <fcntl.h>

#include "archive/reader.h"
#include "base/foreign_file.h"

namespace hotline::binary {

SharedDescriptor open_folder(const std::string& path) {
  Descriptor folder(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  return folder ? std::make_shared<const Descriptor>(std::move(folder)) : nullptr;
}

Root Root::in_archive(const std::shared_ptr<const archive::Reader>& archive,
                      std::string_view section) {
  return {archive->name() + ":", {}, archive, section};
}

bool Place::is_archived() const {
  return root.archive && root.archive->has(std::string(root.section) + path);
}

Lookup<Descriptor> Place::open() const {
  if (root.archive) return root.archive->open(std::string(root.section) + path);
  if (root.is_ours()) return open_foreign_file(path);
  const SharedDescriptor folder = root.folder.lock();
  if (!folder) return Miss{"Its container has ended"};
  return open_regular_file_in(*folder, path);
}

}  // namespace hotline::binary
