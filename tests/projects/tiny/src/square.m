function square(n)
    x = n^2 * ones(1, 16);
    save('result.mat', 'n', 'x', '-v7');
end
