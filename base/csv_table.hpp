#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/decimal.hpp"
#include "base/line_reader.hpp"
#include "base/problem.hpp"

namespace orrery {

/// A wanted column: its name, then any aliases. Case, spaces, `_` and `-` make no difference.
using CsvColumn = std::vector<std::string_view>;

/// The columns by which a kind of table is known.
struct CsvFormat {
  std::string_view name;
  std::vector<CsvColumn> columns;
};

/// Streams the wanted columns of a CSV file as people save it: with a title above the header,
/// blank rows, other columns, and `,`, `;` or tab between cells.
///
/// A `column` is an index into the format's columns. Faults in rows are gathered, and thrown
/// together as an InputError by the `next_row` that reaches the end, or once there are too many.
class CsvTable {
 public:
  /// Reads up to the header, which must match exactly one format. Throws InputError, whose remedy
  /// ends with `other_remedy` if none matches.
  CsvTable(std::istream& in, std::string file, std::span<const CsvFormat> formats,
           std::string_view other_remedy = {});
  ~CsvTable();

  /// The index of the format that was found.
  std::size_t format() const { return format_; }

  /// Before the first row: also reads this column, if the header has it. Throws InputError.
  std::optional<std::size_t> want(const CsvColumn& names);
  const std::string& heading(std::size_t column) const { return columns_[column].heading; }
  /// The headings of the columns that are not wanted.
  std::vector<std::string> other_headings() const;

  /// Moves to the next well-formed row, if there is one.
  bool next_row();
  /// Where the row begins.
  Location where() const { return lines_.where(row_line_); }
  int line() const { return static_cast<int>(row_line_); }
  /// It lasts until the next row.
  std::string_view text(std::size_t column) const { return columns_[column].text; }
  /// The cell as a number, or nothing and a fault.
  std::optional<Decimal> decimal(std::size_t column);
  /// The cell as a whole number from 0 to `max`, or nothing and a fault.
  std::optional<std::int64_t> count(std::size_t column, std::int64_t max);
  /// Records a fault that reads "COLUMN 'CELL' <cause>".
  void refuse(std::size_t column, std::string_view cause, std::string remedy);

 private:
  class Splitter;

  /// What the cells so far show of whether `.` (or `,`) is the decimal mark of a column.
  struct MarkUse {
    /// Some cell, such as `0,5`, makes sense only if this is the decimal mark.
    bool is_decimal = false;
    /// The first cell, such as `1,234`, in which it could as well group thousands.
    std::optional<Problem> doubt;
  };

  struct Column {
    std::string heading;
    std::size_t position = 0;
    /// It points into the row's line, or else to `unquoted`.
    std::string_view text;
    std::string unquoted;
    std::array<MarkUse, 2> marks;
  };

  void find_header(std::span<const CsvFormat> formats, std::string_view other_remedy);
  void read_header(std::string_view line);
  void split_row(std::string_view first_line);
  /// `line` is the row, to show in a fault. It is empty for a row of several lines.
  bool has_header_shape(std::string_view line);
  void note_mark(std::size_t column, const Decimal& number);
  Problem problem_in(std::size_t column, std::string_view cause, std::string remedy) const;
  void add(Problem problem);
  [[noreturn]] void stop(Problem problem);
  void finish();

  LineReader lines_;
  std::unique_ptr<Splitter> splitter_;
  std::size_t format_ = 0;
  char separator_ = ',';
  std::size_t header_cells_ = 0;
  /// Up to the last heading that is not empty.
  std::size_t named_cells_ = 0;
  std::vector<Column> columns_;
  std::vector<std::string> headings_;
  std::int64_t row_line_ = 0;
  Problems problems_;
};

}  // namespace orrery
