function text = version(option)
    release = getenv('DOUBLE_RELEASE');
    if nargin > 0 && strcmp(option, '-release')
        text = release(2:end);
    else
        text = sprintf('%s.0.1000000 (%s)', getenv('DOUBLE_VERSION'), release);
    end
end
