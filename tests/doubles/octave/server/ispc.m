function answer = ispc()
    answer = ~isempty(getenv('DOUBLE_WINDOWS'));
end
