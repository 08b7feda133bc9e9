-- Which of `bins` equal bins holds a confidence, counting from 0. A bin includes its upper edge.
create macro confidence_bin(confidence, bins) as
greatest(ceil(round(confidence * bins, 9))::integer - 1, 0)
