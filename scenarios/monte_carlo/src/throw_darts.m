% A script: its parameters are its variables. Roost has seeded the generator for this task alone.
points = rand(darts, 2);
hits = nnz(sum(points.^2, 2) <= 1);
first = points(1, :);
