/* `lanes` holds LANES of `element`, and LANE is one of them. */

#if LANES == 1
#define lanes element
#define LANE(vector, l) vector
#else
#define lanes SK_JOIN(SK_JOIN(element, x), LANES)
#define LANE(vector, l) vector[l]
#endif
