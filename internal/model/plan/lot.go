package plan

// Lot orders instances by chance, but always in the same way, so that no namespace comes first by its name.
func Lot(item *Item) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211
	hash := uint64(offset)
	for _, part := range []string{item.Name, "/", item.Namespace} {
		for i := range len(part) {
			hash = (hash ^ uint64(part[i])) * prime
		}
	}
	return (hash ^ hash>>32) * prime
}
