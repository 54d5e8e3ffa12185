#include "core/model/profile.h"

void profile_sum_leaks(Profile *profile)
{
    const Array *definite = profile->measures[MEASURE_FIRST_KIND + LEAK_DEFINITE];
    const Array *indirect = profile->measures[MEASURE_FIRST_KIND + LEAK_INDIRECT];

    if (definite && indirect) {
        profile->measures[MEASURE_LEAKED] = array_copy(definite);
        array_add_many(profile->measures[MEASURE_LEAKED], indirect->elements, indirect->count);
    }
}

void profile_destroy(Profile *profile)
{
    for (Measure measure = 0; measure < MEASURES; measure++)
        array_delete(profile->measures[measure]);
    array_delete(profile->lost_through);
    array_delete(profile->suppressed);
    array_delete(profile->snapshots);
    for (size_t i = 0; i < array_size(profile->own_usages); i++)
        platform_release(*ARRAY_AT(PackedUsage *, profile->own_usages, i));
    array_delete(profile->own_usages);
    use_profile_destroy(&profile->use);
    array_delete(profile->readings);
    array_delete(profile->marks);
    *profile = (Profile){0};
}
