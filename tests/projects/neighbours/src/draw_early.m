function draw_early()
    setenv('EARLY', num2str(rand()));
end
