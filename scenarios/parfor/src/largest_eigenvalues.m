function largest = largest_eigenvalues(count)
    % The largest eigenvalue of the second-difference matrix of each size up to count. Roost has opened the pool.
    largest = zeros(1, count);
    parfor n = 1:count
        neighbours = diag(ones(n - 1, 1), 1);
        largest(n) = max(eig(2 * eye(n) - neighbours - neighbours'));
    end
end
