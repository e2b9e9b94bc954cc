// HTML that is safe by construction: every string that enters is text, and only a literal can name
// an element or an attribute.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace sonde::html {

struct Literal {
  consteval Literal(const char* literal) : text(literal) {}
  std::string_view text;
};

struct Attribute {
  Literal name;
  std::string_view value;
};

class Html;
using Attributes = std::initializer_list<Attribute>;
using Children = std::initializer_list<Html>;

class Html {
 public:
  Html();
  Html(std::string_view text);
  Html(const std::string& text);
  Html(const char* text);
  Html(const Html& other);
  Html& operator=(const Html& other);
  ~Html();

  Html& operator+=(const Html& more);
  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  friend Html tag(Literal element, Attributes attributes, Children children);

  std::string markup_;
};

// The element's classes may follow its name after a dot: "p.note quiet".
Html tag(Literal element, Attributes attributes, Children children);
Html tag(Literal element, Children children);
Html all(Children children);

// At most so many characters, and then an ellipsis.
std::string shortened(std::string_view text, std::size_t most = 120);
// A position or length in a drawing, to a tenth.
std::string coordinate(double value);

}  // namespace sonde::html
