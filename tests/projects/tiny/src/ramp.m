function ramp(entries)
    x = (1:entries) + 0;
    save('result.mat', 'x', '-v6');
end
