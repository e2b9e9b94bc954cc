/* One level of merkle_root: a thread for each parent.
 * Parameters: children, the first child's and the first parent's places in the tree, and the
 * tree's vectors. The first parent is at 0 when the children are the leaves. */

#include "element.h"
/* After the types that it uses. */
#include "crypto/sha256.h"

SK_KERNEL(SK_IN(0, u32x4, leaves) SK_OUT(1, u32x4, tree)) {
  u32 count = SK_PARAM(0);
  if (2u * SK_THREAD >= count) return;
  HashBlock children;
  SK_UNROLL for (u32 i = 0u; i < 4u; ++i) {
    u32 at = sk_min(4u * SK_THREAD + i, 2u * count - 1u);
    u32x4 words;
    if (SK_PARAM(2) == 0u) {
      words = leaves[at];
    } else {
      words = tree[2u * SK_PARAM(1) + at];
    }
    SK_UNROLL for (u32 k = 0u; k < 4u; ++k) children.word[4u * i + k] = words[k];
  }
  Digest parent = merkle_parent(children);
  SK_UNROLL for (u32 i = 0u; i < 2u; ++i) {
    u32x4 words = four_words(parent.word, 4u * i);
    if (2u * SK_THREAD + 1u == count) words = four_words(children.word, 4u * i);
    tree[2u * (SK_PARAM(2) + SK_THREAD) + i] = words;
  }
}
