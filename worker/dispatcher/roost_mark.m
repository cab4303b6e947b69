function roost_mark(scratch, pattern, varargin)
    roost_write([scratch '/logs/marks'], 'a', sprintf([pattern '\n'], varargin{:}));
end

function roost_write(file, mode, text)
    % Opened each time, since a task may close all files.
    stream = fopen(file, mode, 'n', 'UTF-8');
    if stream >= 0
        fprintf(stream, '%s', text);
        fclose(stream);
    end
end

function text = roost_read(file, most)
    text = '';
    stream = fopen(file);
    if stream >= 0
        text = fread(stream, most, 'char=>char')';
        fclose(stream);
    end
end

function value = roost_status(process, field)
    status = roost_read(['/proc/' process '/status'], 16384);
    value = char(regexp(status, [field ':\s*(\S+)'], 'tokens', 'once'));
end

function names = roost_list(folder)
    if roost_on_octave()
        names = builtin('readdir', folder)';
    else
        found = dir(folder);
        names = {found.name};
    end
    names = names(~strcmp(names, '.') & ~strcmp(names, '..'));
end

function text = roost_joined(names)
    text = ['/' sprintf('%s/', names{:})];
    text(text > 127) = '_';  % Octave's regexp refuses what is not UTF-8
end

function seconds = roost_now()
    if roost_on_octave()
        seconds = builtin('time');
    else
        seconds = posixtime(datetime('now', 'TimeZone', 'UTC'));
    end
end

function answer = roost_on_octave()
    answer = exist('OCTAVE_VERSION', 'builtin') ~= 0;
end
