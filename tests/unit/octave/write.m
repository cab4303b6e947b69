% Writes the MAT-files beside it, so that the tests need no Octave. They are from Octave 7.3: octave-cli write.m
matrix = [1 2; 3 4.5];
wave = [1+2i, 3];
thin = sparse([1 0; 0 2.5]);
text = 'zażółć 😀';
block = ['ab'; 'cd'];
nothing = [];
save('-v4', 'v4.mat');
rows = ['żb'; 'óe'];
mask = sparse([true false true; false true true]);
largest = intmax('uint64');
nested = struct('mask', mask, 'block', block, 'flag', true, 'items', {{single(1+2i), 'żó'; int8(-1), ''}});
save('-v6', 'v6.mat');
save('-v7', 'v7.mat');
