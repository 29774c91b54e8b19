#pragma once

#include <vector>

#include "text/styled_text.h"

namespace hotline::text {

enum class Align { left, right };

struct TableColumn {
  size_t width = 0;
  Align align = Align::left;
  // Blanks on either side, which take the style of the cell.
  size_t before = 0;
  size_t after = 0;
};

// Lines up printable cells in columns, for the screen and for plain text alike. A cell that is too
// wide pushes the rest of its row aside, so cut it first if that will not do.
class Table {
 public:
  using Row = std::vector<StyledLine>;  // A cell for each column, or for the first few.

  explicit Table(std::vector<TableColumn> columns) : columns_(std::move(columns)) {}

  void widen_for(const Row& row);
  // The last column is not padded on its right, unless it asks for blanks there.
  StyledLine lay_out(Row row) const;

 private:
  std::vector<TableColumn> columns_;
};

// Printable text with blanks after it, up to the width.
std::string padded(std::string text, size_t width);

}  // namespace hotline::text
